// Git over HTTP, for the stand-in for GitHub.
import { spawnSync } from 'node:child_process';

import { followBranches, gitEnvironment, github } from './github-state.mjs';

export function serveGit(request, url, input, repository, login) {
  if (!login) return { status: 401, headers: { 'www-authenticate': 'Basic realm="GitHub"' } };
  if (!repository) return { status: 404 };
  const isPush = url.href.endsWith('git-receive-pack');
  if (isPush && !repository.access[login]) {
    const text = `Permission to ${repository.path}.git denied to ${login}.\n`;
    return { status: 403, headers: { 'content-type': 'text/plain' }, text };
  }
  const env = {
    ...gitEnvironment(),
    GIT_PROJECT_ROOT: github.folder,
    GIT_HTTP_EXPORT_ALL: '1',
    REMOTE_USER: login,
    REQUEST_METHOD: request.method,
    PATH_INFO: url.pathname,
    QUERY_STRING: url.search.slice(1),
    CONTENT_TYPE: request.headers['content-type'],
    HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    HTTP_GIT_PROTOCOL: request.headers['git-protocol'],
  };
  const { stdout } = spawnSync('git', ['http-backend'], { env, input, maxBuffer: Infinity });
  if (isPush && request.method === 'POST') followBranches(repository);
  const end = stdout.indexOf('\r\n\r\n');
  const lines = `${stdout.subarray(0, end)}`.split('\r\n');
  const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
  return { status: parseInt(Status), headers, text: stdout.subarray(end + 4) };
}
