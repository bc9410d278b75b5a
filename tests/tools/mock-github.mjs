// A strict stand-in for GitHub, started by forge/serve.mjs: REST, GraphQL and git, all of which need a token.
//
// Every request and answer is checked against GitHub's published descriptions, and what breaks them is noted in
// FOLDER/violations. POST /_settings takes {allowsDrafts, isOldServer}.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';

import { operationsCalled, Violation } from './forge/github-description.mjs';
import { serveGit } from './forge/github-git.mjs';
import { serveGraph } from './forge/github-graph.mjs';
import { operations } from './forge/github-rest.mjs';
import { found, github, Refusal, repositoryCalled } from './forge/github-state.mjs';

const described = operationsCalled(Object.keys(operations));
const downloads = [];

function loginOf({ authorization = '' }) {
  const [scheme, value = ''] = authorization.split(' ');
  const given = scheme.toLowerCase() === 'basic' ? atob(value).split(':') : [value];
  return Object.keys(github.tokens).find((login) => given.includes(github.tokens[login]));
}

function checkHeaders(headers) {
  if (!headers['user-agent']) throw new Violation('there is no User-Agent');
  if (headers['x-github-api-version'] !== '2022-11-28') throw new Violation('the API version is not 2022-11-28');
}

// Links name the repository by its number, as GitHub's do.
function pageOf(all, url, repository, headers) {
  const size = Math.min(Number(url.searchParams.get('per_page') ?? 30), 100);
  const page = Number(url.searchParams.get('page') ?? 1);
  if (page * size < all.length) {
    const next = new URL(url.href.replace(/\/repos\/[^/]+\/[^/]+/, `/repositories/${repository.id}`));
    next.searchParams.set('page', page + 1);
    headers.link = `<${next}>; rel="next"`;
  }
  return all.slice((page - 1) * size, page * size);
}

function serveRest(request, url, body, login) {
  const byNumber = (_, id) => `/repos/${found(github.repositories.find((each) => each.id === Number(id))).path}`;
  const path = url.pathname.replace(/^\/api\/v3/, '').replace(/^\/repositories\/(\d+)/, byNumber);
  const operation = described.find(({ method, form }) => method === request.method && form.test(path));
  if (!operation) throw new Violation('the stand-in has no such operation');
  const values = operation.accept(path, url.searchParams, body);
  const repository = values.repo && found(repositoryCalled(values.owner, values.repo));
  const number = values.issue_number ?? values.pull_number;
  const issue = number && found(repository.issues[number - 1]);
  if (values.pull_number) found(issue.pull);
  const headers = { 'content-type': 'application/json' };
  const page = (all) => pageOf(all, url, repository, headers);
  const [status, value] = operations[operation.id]({ ...values, repository, issue, login, body, headers, page });
  const text = JSON.stringify(operation.answer(status, value));
  if (request.method !== 'GET' || status !== 200) return { status, headers, text };
  headers.etag = `W/"${createHash('sha256').update(text).digest('hex')}"`;
  return request.headers['if-none-match'] === headers.etag ? { status: 304 } : { status, headers, text };
}

function serve(request, input) {
  const url = new URL(request.url, `http://${request.headers.host}`);
  const [, first, second] = url.pathname.split('/');
  const login = loginOf(request.headers);
  if (first === 'downloads') return { status: 200, text: downloads[second] };
  if (second?.endsWith('.git'))
    return serveGit(request, url, input, repositoryCalled(first, second.slice(0, -4)), login);
  const body = input.length > 0 ? JSON.parse(input) : undefined;
  if (first === '_settings') {
    Object.assign(github, body);
    return { status: 204 };
  }
  checkHeaders(request.headers);
  if (!login) throw new Refusal(401, 'Bad credentials');
  if (!['/graphql', '/api/graphql'].includes(url.pathname)) return serveRest(request, url, body, login);
  return { status: 200, text: JSON.stringify(serveGraph(body, login)) };
}

function answerTo(request, input) {
  try {
    return serve(request, input);
  } catch (error) {
    if (!(error instanceof Refusal))
      appendFileSync(`${github.folder}/violations`, `${request.method} ${request.url}: ${error.stack}\n`);
    return { status: error.status ?? 400, text: JSON.stringify({ message: error.message, errors: error.errors }) };
  }
}

export async function start({ site, elsewhere, folder, socketPath, logins }) {
  const tokens = Object.fromEntries(logins.map((login) => [login, `dummy-token-of-${login}`]));
  const offer = (text) => `${elsewhere}/downloads/${downloads.push(text) - 1}`;
  Object.assign(github, { site, folder, tokens, offer });
  const server = http.createServer(async (request, response) => {
    const { status, headers, text } = answerTo(request, await buffer(request));
    response.writeHead(status, headers).end(text);
  });
  await once(server.listen(socketPath), 'listening');
  return { ...tokens, least: tokens.owner };
}
