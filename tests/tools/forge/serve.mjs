// A forge on the loopback, behind a proxy that logs calls and makes them fail on request.
//
//   node serve.mjs github|gitea FOLDER
//
// Prints {site, elsewhere, direct, tokens}. All three addresses lead to the forge, and calls to the first two are
// logged. The third takes orders as well:
//   POST /_fault    {method, path, nth, times, isCarriedOut, action: "hold" | "drop" | "answer", status, headers, body}
//   POST /_release  let the held calls go on
//   POST /_heal     forget the faults, and drop the held calls
//   POST /_forget   empty the log
//   POST /_lag      {ms} that each logged call then takes longer
//   POST /_calls    {calls, held}
import { once } from 'node:events';
import http from 'node:http';
import { buffer, json } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';

const [kind, folder] = process.argv.slice(2);
const socketPath = `${folder}/socket`;
let calls = [];
let faults = [];
let lag = 0;
const held = [];

async function forward(request, body) {
  const { method, url: path, headers } = request;
  const [answer] = await once(http.request({ socketPath, agent: false, method, path, headers }).end(body), 'response');
  return { status: answer.statusCode, headers: answer.headers, body: await buffer(answer) };
}

const send = (response, { status, headers, body }) => response.writeHead(status, headers).end(body);

function faultFor({ method, url }) {
  const matching = faults.filter((fault) => method.startsWith(fault.method) && url.includes(fault.path));
  for (const fault of matching) fault.nth -= 1;
  return matching.find((fault) => fault.nth <= 0 && fault.times-- > 0);
}

const logging = (isElsewhere) => async (request, response) => {
  const body = await buffer(request);
  const isJson = request.headers['content-type'] === 'application/json';
  const { method, url, headers } = request;
  const call = {
    method,
    url,
    body: isJson ? `${body}` : '',
    status: 0,
    isElsewhere,
    hasToken: 'authorization' in headers,
  };
  calls.push(call);
  if (lag > 0) await setTimeout(lag);
  const fault = faultFor(request);
  let answer = fault?.isCarriedOut ? await forward(request, body) : null;
  if (fault?.action === 'answer') answer = fault;
  const isDropped = fault?.action === 'hold' ? await new Promise((end) => held.push(end)) : fault?.action === 'drop';
  if (isDropped) return request.socket.destroy();
  answer ??= await forward(request, body);
  call.status = answer.status;
  send(response, answer);
};

const orders = {
  '/_fault': async (request) => faults.push(await json(request)),
  '/_release': () => held.splice(0).forEach((end) => end(false)),
  '/_heal': () => {
    faults = [];
    held.splice(0).forEach((end) => end(true));
  },
  '/_forget': () => (calls = []),
  '/_lag': async (request) => (lag = (await json(request)).ms),
  '/_calls': () => ({ calls, held: held.length }),
};

async function direct(request, response) {
  if (request.url in orders) response.end(JSON.stringify((await orders[request.url](request)) ?? null));
  else send(response, await forward(request, await buffer(request)));
}

async function listen(serve) {
  // A caller may be killed in the middle of its request.
  const server = http.createServer((request, response) => serve(request, response).catch(() => response.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

const places = {
  site: await listen(logging(false)),
  elsewhere: await listen(logging(true)),
  direct: await listen(direct),
};
const { start } = await import(kind === 'github' ? '../mock-github.mjs' : './gitea.mjs');
const tokens = await start({ ...places, folder, socketPath, logins: ['owner', 'writer', 'stranger'] });
console.log(JSON.stringify({ ...places, tokens }));
