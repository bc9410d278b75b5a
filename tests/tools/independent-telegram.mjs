// Runs npm's telegram-test-api, with its own client as the owner, behind the files that mock-telegram.mjs uses.
import { appendFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createServer } from 'node:net';

import { followOrders } from './orders.mjs';

const TelegramServer = createRequire(new URL('../../build/tools/', import.meta.url))('telegram-test-api');
const [folder, token, chat] = process.argv.slice(2);

const probe = createServer();
await new Promise((ready) => probe.listen(0, '127.0.0.1', ready));
const { port } = probe.address();
await new Promise((closed) => probe.close(closed));

const server = new TelegramServer({ port, host: '127.0.0.1' });
await server.start();
const owner = server.getClient(token, { chatId: Number(chat), userId: Number(chat) });

server.on('AddedBotMessage', () => {
  const { message, messageId } = server.storage.botMessages.at(-1);
  const call = { method: 'sendMessage', params: message, reply: { ok: true, result: { message_id: messageId } } };
  appendFileSync(`${folder}/calls`, `${JSON.stringify(call)}\n`);
});
followOrders(folder, ({ update }) =>
  update.message
    ? owner.sendMessage(owner.makeMessage(update.message.text))
    : owner.sendCallback(owner.makeCallbackQuery(update.callback_query.data)),
);
console.log(`http://127.0.0.1:${port}`);
