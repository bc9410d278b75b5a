// A Telegram Bot API on the loopback that fails on request.
//
//   node mock-telegram.mjs FOLDER [CERTIFICATE KEY]
//
// Prints "BASE_URL PROXY_URL". Logs each call to FOLDER/calls, and obeys the lines that appear in FOLDER/orders:
//   {"update": {...}}                                    queue an update
//   {"fault": METHOD, "times": N, "reply": {...}}        answer so; with no reply, drop the connection
import { appendFileSync, readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { connect } from 'node:net';
import { json } from 'node:stream/consumers';

import { followOrders } from './orders.mjs';

const [folder, certificate, key] = process.argv.slice(2);
const log = (entry) => appendFileSync(`${folder}/calls`, `${JSON.stringify(entry)}\n`);
const faults = new Map();
let updates = [];
let serial = 100;
let waitingPoll = null;

const readOrders = followOrders(folder, (order) => {
  if (order.fault) faults.set(order.fault, order);
  else updates.push({ update_id: ++serial, ...order.update });
  waitingPoll?.({ ok: true, result: updates });
});

function answer(method, params, send) {
  if (method === 'getMe') return send({ ok: true, result: { id: 123, is_bot: true, username: 'afk_bot' } });
  if (method === 'sendMessage') return send({ ok: true, result: { message_id: ++serial } });
  if (method !== 'getUpdates') return send({ ok: true, result: true });
  waitingPoll?.({ ok: false, error_code: 409, description: 'Conflict: terminated by other getUpdates request' });
  updates = updates.filter((update) => update.update_id >= params.offset);
  if (updates.length > 0) send({ ok: true, result: updates });
  else waitingPoll = send;
}

async function serve(request, response) {
  const method = request.url.split('/').pop();
  const params = await json(request).catch(() => ({}));
  const send = (reply) => {
    if (waitingPoll === send) waitingPoll = null;
    log({ method, params, reply });
    response.writeHead(reply.error_code ?? 200, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
  };
  response.on('close', () => {
    if (waitingPoll === send) waitingPoll = null;
  });
  readOrders();
  const fault = faults.get(method);
  if (!fault || fault.times-- <= 0) answer(method, params, send);
  else if (fault.reply) send({ ok: false, ...fault.reply });
  else request.socket.destroy();
}

const server = certificate
  ? https.createServer({ cert: readFileSync(certificate), key: readFileSync(key) }, serve)
  : http.createServer(serve);

// Whatever host it is asked for, it tunnels to the server above.
const proxy = http.createServer().on('connect', (request, client) => {
  log({ method: 'CONNECT', params: { to: request.url, authorization: request.headers['proxy-authorization'] }, reply: { ok: true } });
  const upstream = connect(server.address().port, '127.0.0.1', () => {
    client.write('HTTP/1.1 200 Connection established\r\n\r\n');
    client.pipe(upstream).pipe(client);
  });
  for (const socket of [client, upstream]) socket.on('error', () => client.destroy());
});

await Promise.all([server, proxy].map((listener) => new Promise((ready) => listener.listen(0, '127.0.0.1', ready))));
console.log(`${certificate ? 'https' : 'http'}://127.0.0.1:${server.address().port} http://127.0.0.1:${proxy.address().port}`);
