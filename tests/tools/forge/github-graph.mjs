// GraphQL for the stand-in for GitHub: queries run against the published schema, within the published limits.
import { Violation } from './github-description.mjs';
import { change, github, pageOf, repositoryCalled, same } from './github-state.mjs';
import { load } from './installed.mjs';

const { buildClientSchema, execute, GraphQLError, parse, TypeInfo, validate, visit, visitWithTypeInfo } =
  load('graphql');
const schema = buildClientSchema(load('./node_modules/@octokit/graphql-schema/schema.json'), { assumeValid: true });
const mostNodes = 500_000;

function refuse(type, message) {
  throw new GraphQLError(message, { extensions: { type } });
}

function connection(all, view, { first, after }) {
  if (!(first >= 1 && first <= 100)) throw new Violation('a connection needs a `first` from 1 to 100');
  const start = after ? Number(atob(after)) : 0;
  const pageInfo = { hasNextPage: start + first < all.length, endCursor: btoa(start + first) };
  return { pageInfo, nodes: all.slice(start, start + first).map(view) };
}

const listOf = (all, view) => (paging) => connection(all, view, paging);
const user = (login) => (login ? { __typename: 'User', login } : null);

const written = (__typename, { id, body, author, createdAt, edits }) => ({
  __typename,
  id: `node-${id}`,
  body: body ?? '',
  createdAt,
  author: user(author),
  editor: user(edits.at(-1)?.author),
  lastEditedAt: edits.at(-1)?.createdAt,
  isMinimized: false,
  userContentEdits: listOf(edits.toReversed(), (edit) => ({ editedAt: edit.createdAt, editor: user(edit.author) })),
});

const reviewNode = (review) => ({
  ...written('PullRequestReview', review),
  state: review.state,
  submittedAt: review.state === 'PENDING' ? null : review.createdAt,
  comments: listOf(review.lines, (line) => ({
    ...written('PullRequestReviewComment', line),
    path: line.path,
    line: line.line,
  })),
});

const eventTypes = {
  labeled: ['LABELED_EVENT', 'LabeledEvent'],
  unlabeled: ['UNLABELED_EVENT', 'UnlabeledEvent'],
  renamed: ['RENAMED_TITLE_EVENT', 'RenamedTitleEvent'],
};

const issueNode = (issue) => ({
  ...written(issue.pull ? 'PullRequest' : 'Issue', issue),
  number: issue.number,
  title: issue.title,
  url: pageOf(issue),
  closed: issue.state === 'closed',
  closedAt: issue.closedAt,
  merged: Boolean(issue.pull?.mergedAt),
  isDraft: Boolean(issue.pull?.draft),
  headRefName: issue.pull?.head,
  headRefOid: issue.pull?.commit,
  baseRefName: issue.pull?.base,
  isCrossRepository: false,
  repository: { nameWithOwner: issue.repository.path },
  labels: listOf(issue.labels, ({ name }) => ({ name })),
  assignees: listOf(issue.assignees, user),
  blockedBy: listOf(issue.blockers, issueNode),
  subIssuesSummary: { total: issue.children.length },
  comments: listOf(issue.comments, (comment) => written('IssueComment', comment)),
  reviews: listOf(issue.reviews, reviewNode),
  timelineItems: ({ itemTypes, ...paging }) =>
    connection(
      issue.events.filter(({ event }) => itemTypes.includes(eventTypes[event][0])),
      ({ event, author, createdAt, label }) => ({
        __typename: eventTypes[event][1],
        actor: user(author),
        createdAt,
        label,
      }),
      paging,
    ),
});

function repositoryNode({ owner, name }) {
  const { issues } =
    repositoryCalled(owner, name) ??
    refuse('NOT_FOUND', `Could not resolve to a Repository with the name '${owner}/${name}'.`);
  const numbered = (number, kind, fits) =>
    issueNode(
      issues.find((issue) => issue.number === number && fits(issue)) ??
        refuse('NOT_FOUND', `Could not resolve to ${kind} with the number of ${number}.`),
    );
  return {
    issueOrPullRequest: ({ number }) => numbered(number, 'an issue or pull request', () => true),
    pullRequest: ({ number }) => numbered(number, 'a PullRequest', (issue) => issue.pull),
    issues: ({ states, labels, ...paging }) => {
      const hasLabel = (issue) => issue.labels.some((label) => labels.some((wanted) => same(wanted, label.name)));
      const fits = (issue) => !issue.pull && states.includes(issue.state.toUpperCase()) && hasLabel(issue);
      return connection(issues.filter(fits), issueNode, paging);
    },
  };
}

const allIssues = () => github.repositories.flatMap((repository) => repository.issues);
const withId = (things, id) => things.find((thing) => `node-${thing.id}` === id);

function node({ id }) {
  const issue = withId(allIssues(), id);
  return issue
    ? issueNode(issue)
    : reviewNode(
        withId(
          allIssues().flatMap((each) => each.reviews),
          id,
        ),
      );
}

const settingDraft =
  (draft) =>
  ({ input }) => {
    if (draft && !github.allowsDrafts)
      refuse('UNPROCESSABLE', 'Draft pull requests are not supported in this repository.');
    const issue = withId(allIssues(), input.pullRequestId);
    change(issue, { pull: { ...issue.pull, draft } });
    return {};
  };

// The most that a selection can return, as GitHub counts it.
function nodesIn({ selectionSet }, document) {
  let sum = 0;
  for (const part of selectionSet?.selections ?? []) {
    const isSpread = part.kind === 'FragmentSpread';
    const below = nodesIn(
      isSpread ? document.definitions.find((each) => each.name?.value === part.name.value) : part,
      document,
    );
    const first = part.arguments?.find((argument) => argument.name.value === 'first');
    sum += first ? Number(first.value.value) * (1 + below) : below;
  }
  return sum;
}

function checked(query) {
  if (github.isOldServer) {
    for (const name of ['blockedBy', 'subIssuesSummary']) delete schema.getType('Issue').getFields()[name];
  }
  const document = parse(query);
  const problems = validate(schema, document);
  const types = new TypeInfo(schema);
  const Field = ({ name }) =>
    void (types.getFieldDef()?.deprecationReason && problems.push(`${name.value} is deprecated`));
  visit(document, visitWithTypeInfo(types, { Field }));
  if (nodesIn(document.definitions[0], document) > mostNodes) problems.push('it asks for too many nodes');
  if (problems.length > 0) throw new Violation(`a query: ${problems.join('; ')}`);
  return document;
}

export function serveGraph({ query, variables }, login) {
  const rootValue = {
    viewer: user(login),
    repository: repositoryNode,
    node,
    convertPullRequestToDraft: settingDraft(true),
    markPullRequestReadyForReview: settingDraft(false),
  };
  const { data, errors } = execute({ schema, document: checked(query), rootValue, variableValues: variables });
  const unmeant = errors?.find((error) => !error.extensions.type);
  if (unmeant) throw new Violation(`a query: ${unmeant.message}`);
  return { data, errors: errors?.map(({ extensions, path, message }) => ({ type: extensions.type, path, message })) };
}
