// The REST operations of the stand-in for GitHub, by their names in its description.
import { mkdirSync } from 'node:fs';

import { change, found, git, github, made, now, pageOf, Refusal, same, tipOf } from './github-state.mjs';

const invalid = (error) => new Refusal(422, 'Validation Failed', [error]);
const invalidPull = (message) => invalid({ resource: 'PullRequest', code: 'custom', message });

const userView = (login) => ({ login, id: Object.keys(github.tokens).indexOf(login) + 1 });
const labelView = ({ id, name }) => ({ id, name });
const repositoryView = ({ id, path, owner }) => ({
  id,
  full_name: path,
  owner: userView(owner),
  default_branch: 'main',
});
const commentView = ({ id, body, author, createdAt }) => ({ id, body, user: userView(author), created_at: createdAt });

const sharedView = (issue) => ({
  id: issue.id,
  node_id: `node-${issue.id}`,
  number: issue.number,
  title: issue.title,
  body: issue.body || null,
  state: issue.state,
  html_url: pageOf(issue),
  user: userView(issue.author),
  labels: issue.labels.map(labelView),
  assignees: issue.assignees.map(userView),
  created_at: issue.createdAt,
  updated_at: issue.updatedAt,
  closed_at: issue.closedAt ?? null,
});

const issueView = (issue) => ({
  ...sharedView(issue),
  comments: issue.comments.length,
  ...(issue.pull && { pull_request: {} }),
});

function pullView(issue) {
  const { head, base, commit, draft, mergedAt = null } = issue.pull;
  const repo = repositoryView(issue.repository);
  return {
    ...sharedView(issue),
    draft,
    merged_at: mergedAt,
    head: { ref: head, sha: commit, repo },
    base: { ref: base, repo },
  };
}

function runView({ id, name, head_sha, conclusion = null, status, output = {}, isAction }) {
  const { annotations = [], ...words } = output;
  const more = {
    app: { slug: isAction ? 'github-actions' : 'other' },
    output: { ...words, annotations_count: annotations.length },
  };
  return { id, name, head_sha, conclusion, status: conclusion ? 'completed' : (status ?? 'queued'), ...more };
}

const statusView = ({ id, context, state, description = null }) => ({ id, context, state, description });
const latestBy = (key, items) => [...new Map(items.map((item) => [item[key], item])).values()];
const everywhere = (id) => found(github.repositories.flatMap(({ issues }) => issues).find((issue) => issue.id === id));
const labelCalled = (labels, name) => labels.find((label) => same(label.name, name));
const inState =
  (state = 'open') =>
  (issue) =>
    state === 'all' || issue.state === state;

function mustWrite({ repository, login }) {
  if (!repository.access[login]) throw new Refusal(403, 'Resource not accessible by personal access token');
}

function mustFit({ title = '', body }) {
  if (title.length > 256) throw invalid({ code: 'custom', message: 'title is too long (maximum is 256 characters)' });
  if (body?.length > 65536)
    throw invalid({ code: 'custom', message: 'body is too long (maximum is 65536 characters)' });
}

function newIssue({ repository, login, body }, pull) {
  mustFit(body);
  const lists = { labels: [], assignees: [], comments: [], events: [], blockers: [], children: [], reviews: [] };
  const number = repository.issues.length + 1;
  const issue = made(login, {
    repository,
    number,
    title: body.title,
    body: body.body,
    state: 'open',
    updatedAt: now(),
    pull,
    ...lists,
  });
  repository.issues.push(issue);
  return issue;
}

function addLabels({ repository, login }, issue, names) {
  for (const name of names.filter((each) => !labelCalled(issue.labels, each))) {
    if (!labelCalled(repository.labels, name)) repository.labels.push(made(login, { name }));
    const label = labelCalled(repository.labels, name);
    issue.events.push(made(login, { event: 'labeled', label }));
    change(issue, { labels: [...issue.labels, label] });
  }
}

function edit(call, thing) {
  const { login, body } = call;
  if (thing.author !== login) mustWrite(call);
  mustFit(body);
  if ('title' in body && body.title !== thing.title) thing.events.push(made(login, { event: 'renamed' }));
  if ('body' in body && body.body !== thing.body) thing.edits.push(made(login));
  change(
    thing,
    Object.fromEntries(Object.entries(body).filter(([key]) => ['title', 'body', 'state', 'assignees'].includes(key))),
  );
}

function mustBeComparable(repository, head, base) {
  for (const [field, branch] of Object.entries({ head, base })) {
    if (!tipOf(repository, branch)) throw invalid({ resource: 'PullRequest', field, code: 'invalid' });
  }
  if (git(repository, 'rev-list', `refs/heads/${base}..refs/heads/${head}`) === '')
    throw invalidPull(`No commits between ${base} and ${head}`);
}

function squash({ repository, issue }) {
  const { base, commit } = issue.pull;
  const tree =
    issue.state === 'open' &&
    !issue.pull.draft &&
    git(repository, 'merge-tree', '--write-tree', `refs/heads/${base}`, commit);
  if (!tree) throw new Refusal(405, 'Pull Request is not mergeable');
  const sha = git(
    repository,
    'commit-tree',
    tree,
    '-p',
    `refs/heads/${base}`,
    '-m',
    `${issue.title} (#${issue.number})`,
  );
  git(repository, 'update-ref', `refs/heads/${base}`, sha);
  change(issue, { state: 'closed', pull: { ...issue.pull, mergedAt: now() } });
  const closing = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)/gi;
  for (const [, number] of base === 'main' ? (issue.body ?? '').matchAll(closing) : []) {
    if (repository.issues[number - 1]) change(repository.issues[number - 1], { state: 'closed' });
  }
  return sha;
}

// Each returns its status and its answer. `page` cuts a list down to the page that was asked for.
export const operations = {
  'repos/create-for-authenticated-user': ({ login, body }) => {
    const lists = { issues: [], labels: [], statuses: [], runs: [] };
    const repository = made(login, {
      owner: login,
      path: `${login}/${body.name}`,
      access: { [login]: 'admin' },
      ...lists,
    });
    github.repositories.push(repository);
    mkdirSync(`${github.folder}/${login}`, { recursive: true });
    git(repository, 'init', '--bare', '--initial-branch=main');
    return [201, repositoryView(repository)];
  },
  'repos/get': ({ repository, login }) => {
    const access = repository.access[login];
    return [
      200,
      { ...repositoryView(repository), permissions: { admin: access === 'admin', push: Boolean(access), pull: true } },
    ];
  },
  'repos/add-collaborator': ({ repository, username }) => {
    repository.access[username] = 'write';
    return [204];
  },
  'repos/remove-collaborator': ({ repository, username }) => {
    delete repository.access[username];
    return [204];
  },
  'repos/get-collaborator-permission-level': (call) => {
    if (!call.repository.access[call.login])
      throw new Refusal(403, 'Must have push access to view collaborator permission.');
    found(github.tokens[call.username]);
    const permission = call.repository.access[call.username] ?? 'read';
    return [200, { permission, role_name: permission }];
  },

  'issues/list-for-repo': ({ repository, state, sort, page }) => {
    const issues = repository.issues.filter(inState(state)).toReversed();
    if (sort === 'updated') issues.sort((one, other) => other.updatedAt.localeCompare(one.updatedAt));
    return [200, page(issues).map(issueView)];
  },
  'issues/create': (call) => {
    const issue = newIssue(call);
    if (call.repository.access[call.login]) addLabels(call, issue, call.body.labels ?? []);
    return [201, issueView(issue)];
  },
  'issues/get': ({ issue }) => [200, issueView(issue)],
  'issues/update': (call) => {
    edit(call, call.issue);
    return [200, issueView(call.issue)];
  },
  'issues/list-events': ({ issue, page }) => [
    200,
    page(issue.events).map(({ event, label }) => ({ event, label: label && { name: label.name } })),
  ],
  'issues/add-blocked-by-dependency': ({ issue, body }) => {
    issue.blockers.push(everywhere(body.issue_id));
    return [201, issueView(issue)];
  },
  'issues/add-sub-issue': ({ issue, body }) => {
    issue.children.push(everywhere(body.sub_issue_id));
    return [201, issueView(issue)];
  },

  'issues/list-labels-for-repo': ({ repository, page }) => [200, page(repository.labels).map(labelView)],
  'issues/get-label': ({ repository, name }) => [200, labelView(found(labelCalled(repository.labels, name)))],
  'issues/create-label': (call) => {
    const { repository, login, body } = call;
    mustWrite(call);
    if (labelCalled(repository.labels, body.name))
      throw invalid({ resource: 'Label', code: 'already_exists', field: 'name' });
    repository.labels.push(made(login, { name: body.name }));
    return [201, labelView(repository.labels.at(-1))];
  },
  'issues/add-labels': (call) => {
    mustWrite(call);
    addLabels(call, call.issue, call.body.labels);
    return [200, call.issue.labels.map(labelView)];
  },
  'issues/remove-label': (call) => {
    const { issue, login, name } = call;
    mustWrite(call);
    const label = found(labelCalled(issue.labels, name));
    issue.events.push(made(login, { event: 'unlabeled', label }));
    change(issue, { labels: issue.labels.filter((other) => other !== label) });
    return [200, issue.labels.map(labelView)];
  },

  'issues/list-comments': ({ issue, page }) => [200, page(issue.comments).map(commentView)],
  'issues/create-comment': ({ issue, login, body }) => {
    mustFit(body);
    change(issue, { comments: [...issue.comments, made(login, body)] });
    return [201, commentView(issue.comments.at(-1))];
  },
  'issues/update-comment': (call) => {
    const comment = found(
      call.repository.issues.flatMap((issue) => issue.comments).find(({ id }) => id === Number(call.comment_id)),
    );
    edit(call, comment);
    return [200, commentView(comment)];
  },

  'pulls/list': ({ repository, state, head, page }) => {
    // Without the owner's name, the filter is passed over.
    const fits = ({ pull }) => pull && (!head?.includes(':') || head === `${repository.owner}:${pull.head}`);
    return [200, page(repository.issues.filter(fits).filter(inState(state)).toReversed()).map(pullView)];
  },
  'pulls/get': ({ issue }) => [200, pullView(issue)],
  'pulls/create': (call) => {
    const {
      repository,
      body: { head, base, draft = false },
    } = call;
    mustWrite(call);
    mustBeComparable(repository, head, base);
    if (repository.issues.filter(inState()).some(({ pull }) => pull?.head === head && pull.base === base))
      throw invalidPull(`A pull request already exists for ${repository.owner}:${head}.`);
    if (draft && !github.allowsDrafts) throw invalidPull('Draft pull requests are not supported in this repository.');
    return [201, pullView(newIssue(call, { head, base, draft, commit: tipOf(repository, head) }))];
  },
  'pulls/update': (call) => {
    const {
      repository,
      issue,
      body: { base },
    } = call;
    if (base && issue.state !== 'open') throw invalidPull('Cannot change the base branch of a closed pull request.');
    if (base) mustBeComparable(repository, issue.pull.head, base);
    edit(call, issue);
    issue.pull.base = base ?? issue.pull.base;
    return [200, pullView(issue)];
  },
  'pulls/merge': (call) => [200, { sha: squash(call), merged: true }],
  'pulls/create-review': ({ issue, login, body: { body = '', event, comments = [] } }) => {
    const state =
      { APPROVE: 'APPROVED', REQUEST_CHANGES: 'CHANGES_REQUESTED', COMMENT: 'COMMENTED' }[event] ?? 'PENDING';
    const review = made(login, { body, state, lines: comments.map((line) => made(login, line)) });
    change(issue, { reviews: [...issue.reviews, review] });
    return [200, { id: review.id, state }];
  },

  'repos/create-commit-status': ({ repository, login, sha, body }) => {
    repository.statuses.push(made(login, { sha, ...body }));
    return [201, statusView(repository.statuses.at(-1))];
  },
  'repos/get-combined-status-for-ref': ({ repository, ref, page }) => {
    const all = latestBy(
      'context',
      repository.statuses.filter(({ sha }) => sha === ref),
    );
    const any = (...states) => all.some(({ state }) => states.includes(state));
    const unfailed = all.length === 0 || any('pending') ? 'pending' : 'success';
    return [
      200,
      {
        state: any('error', 'failure') ? 'failure' : unfailed,
        total_count: all.length,
        statuses: page(all).map(statusView),
      },
    ];
  },
  // A run whose `external_id` is set stands for a job of Actions, with that as its log.
  'checks/create': ({ repository, login, body }) => {
    repository.runs.push(made(login, { ...body, isAction: Boolean(body.external_id) }));
    return [201, runView(repository.runs.at(-1))];
  },
  'checks/list-for-ref': ({ repository, ref, filter, page }) => {
    const runs = repository.runs.filter((run) => run.head_sha === ref);
    const all = filter === 'all' ? runs : latestBy('name', runs);
    return [200, { total_count: all.length, check_runs: page(all).map(runView) }];
  },
  'checks/list-annotations': ({ repository, check_run_id, page }) => [
    200,
    page(found(repository.runs.find(({ id }) => id === Number(check_run_id))).output.annotations),
  ],
  'actions/download-job-logs-for-workflow-run': ({ repository, job_id, headers }) => {
    const job = found(repository.runs.find(({ id, isAction }) => isAction && id === Number(job_id)));
    headers.location = github.offer(job.external_id);
    return [302];
  },
};
