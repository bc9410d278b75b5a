// What the stand-in for GitHub knows.
import { spawnSync } from 'node:child_process';

export const github = { repositories: [], allowsDrafts: true, isOldServer: false };

let serial = 5000;
export const now = () => new Date().toISOString().replace(/\.\d+/, '');
export const made = (author, more) => ({ id: ++serial, author, createdAt: now(), edits: [], ...more });
export const same = (one, other) => one.toLowerCase() === other.toLowerCase();
export const repositoryCalled = (owner, name) => github.repositories.find((r) => same(r.path, `${owner}/${name}`));
export const pageOf = (issue) =>
  `${github.site}/${issue.repository.path}/${issue.pull ? 'pull' : 'issues'}/${issue.number}`;

export class Refusal extends Error {
  constructor(status, message, errors) {
    super(message);
    Object.assign(this, { status, errors });
  }
}

export function found(thing) {
  if (!thing) throw new Refusal(404, 'Not Found');
  return thing;
}

export const gitEnvironment = () => ({ PATH: process.env.PATH, HOME: github.folder, GIT_CONFIG_NOSYSTEM: '1' });

// Its output; nothing when it fails.
export function git(repository, ...words) {
  const identity = ['-c', 'user.name=GitHub', '-c', 'user.email=github@example.invalid'];
  const place = `--git-dir=${github.folder}/${repository.path}.git`;
  const { status, stdout } = spawnSync('git', [...identity, place, ...words], {
    env: gitEnvironment(),
    encoding: 'utf8',
  });
  return status === 0 ? stdout.trim() : undefined;
}

export const tipOf = (repository, branch) => git(repository, 'rev-parse', '--verify', `refs/heads/${branch}`);

export function change(issue, changes) {
  Object.assign(issue, changes, { updatedAt: now() });
  if (changes?.state) issue.closedAt = changes.state === 'closed' ? now() : null;
}

// A pull request follows its branch, and closes when that or its base is deleted.
export function followBranches(repository) {
  const tipsUnder = (folder) => {
    const lines = git(repository, 'for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', folder).split('\n');
    return new Map(lines.map((line) => line.split(' ')));
  };
  const [branches, shown] = ['refs/heads', 'refs/pull'].map(tipsUnder);
  for (const issue of repository.issues.filter((each) => each.pull && each.state === 'open')) {
    const tip = branches.get(issue.pull.head);
    if (!tip || !branches.has(issue.pull.base)) change(issue, { state: 'closed' });
    else if (tip !== issue.pull.commit) change(issue, { pull: { ...issue.pull, commit: tip } });
    if (shown.get(`${issue.number}/head`) !== issue.pull.commit)
      git(repository, 'update-ref', `refs/pull/${issue.number}/head`, issue.pull.commit);
  }
}
