// Starts a real Gitea. It refuses to run as root, so root runs it as nobody.
import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';

import { installed } from './installed.mjs';

const original = `${installed}gitea/bin/gitea`;
const account = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

const settings = (site, socketPath) => `
[server]
PROTOCOL = http+unix
HTTP_ADDR = ${socketPath}
ROOT_URL = ${site}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = gitea.db
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
[service]
REQUIRE_SIGNIN_VIEW = true
[oauth2]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
`;

// A database with the accounts in it is made once, and kept for as long as Gitea and this file stay the same.
function keptTemplate(logins, make) {
  const recipe = [fs.readFileSync(new URL(import.meta.url)), fs.statSync(original).mtimeMs, logins].join();
  const file = `${installed}template-${createHash('sha256').update(recipe).digest('hex').slice(0, 16)}.json`;
  if (!fs.existsSync(file)) {
    fs.writeFileSync(`${file}.${process.pid}`, JSON.stringify(make()));
    fs.renameSync(`${file}.${process.pid}`, file);
  }
  return JSON.parse(fs.readFileSync(file));
}

export async function start({ site, direct, folder, socketPath, logins }) {
  const write = (name, content) => {
    fs.writeFileSync(`${folder}/${name}`, content);
    if (account.uid) fs.chownSync(`${folder}/${name}`, account.uid, account.gid);
  };
  if (account.uid) fs.chownSync(folder, account.uid, account.gid);
  write('app.ini', settings(site, socketPath));
  // Root's build folder may be closed to others.
  const program = `${folder}/gitea`;
  try {
    fs.linkSync(original, program);
  } catch {
    fs.copyFileSync(original, program);
  }
  const env = { PATH: '/usr/bin:/bin', HOME: folder, USER: 'gitea', GITEA_WORK_DIR: folder };
  const options = { ...account, env, cwd: folder };
  const config = ['--config', `${folder}/app.ini`];
  const gitea = (words) => `${execFileSync(program, [...config, ...words.split(' ')], options)}`;

  const { tokens, database } = keptTemplate(logins, () => {
    gitea('migrate');
    const tokenFrom = (words) => gitea(`admin user ${words}`).match(/\b[0-9a-f]{40}\b/)[0];
    const flags = '--random-password --must-change-password=false --access-token';
    const create = (login) => tokenFrom(`create --username ${login} --email ${login}@example.invalid ${flags}`);
    const made = Object.fromEntries(logins.map((login) => [login, create(login)]));
    made.least = tokenFrom('generate-access-token -u owner -t least --scopes write:issue,write:repository,read:user');
    return { tokens: made, database: fs.readFileSync(`${folder}/gitea.db`, 'base64') };
  });
  write('gitea.db', Buffer.from(database, 'base64'));

  const log = fs.openSync(`${folder}/log`, 'w');
  spawn(program, [...config, 'web'], { ...options, stdio: ['ignore', log, log] }).on('exit', () => {
    throw new Error(`Gitea ended:\n${fs.readFileSync(`${folder}/log`)}`);
  });
  while (!(await fetch(`${direct}/api/v1/version`).catch(() => null))) await setTimeout(20);
  return tokens;
}
