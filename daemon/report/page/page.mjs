/* global document, location, window, DOMParser, confirm */
// The page reads without this script. It adds the filter and the copy buttons, and keeps a served page up to date.

const main = document.querySelector('main');
const message = document.getElementById('message');
let fading;

function say(text, stays = false) {
  message.textContent = text;
  clearTimeout(fading);
  if (!stays) fading = setTimeout(() => (message.textContent = ''), 6000);
}

function filter() {
  const words = document.getElementById('filter')?.value.toLowerCase().trim() ?? '';
  const tasks = [...document.querySelectorAll('.task')];
  // "proven" must not find what is unproven.
  const isState = tasks.some((task) => task.dataset.state === words) || words === 'proven';
  for (const task of tasks) {
    const name = task.querySelector('.name').textContent.toLowerCase();
    task.hidden = words !== '' && (isState ? task.dataset.state !== words : !name.includes(words));
  }
}

function setFilter(words) {
  document.getElementById('filter').value = words;
  filter();
}

function reveal(hash) {
  const task = document.getElementById(hash.slice(1));
  if (!task?.matches('.task')) return;
  if (task.hidden) setFilter('');
  task.open = true;
  task.querySelector('summary').focus();
}

async function copy(code) {
  window.getSelection().selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.textContent);
    say('Copied.');
  } catch {
    say('It is selected: copy it with your keyboard.');
  }
}

const parse = (html) => new DOMParser().parseFromString(html, 'text/html');

/** Changes only what differs, so that focus, scrolling, typed text and open tasks all stay. */
function morph(old, next) {
  if (old.isEqualNode(next) || old.dataset?.diff) return;
  if (old.nodeType !== old.ELEMENT_NODE) return void (old.data = next.data);
  for (const { name, value } of next.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  const byId = new Map([...old.children].filter((child) => child.id).map((child) => [child.id, child]));
  const wanted = new Set([...next.children].map((child) => child.id));
  for (const [id, child] of byId) if (!wanted.has(id)) child.remove();
  let at = old.firstChild;
  for (const child of [...next.childNodes]) {
    // A button is never reused for another act: a key that is about to be pressed would land on it.
    const isAlike = at?.nodeName === child.nodeName && !at.id && at.dataset?.subject === child.dataset?.subject;
    const match = child.id ? byId.get(child.id) : isAlike && at;
    if (match) morph(match, child);
    if (match && match === at) at = at.nextSibling;
    else old.insertBefore(match || child, at);
  }
  while (at) {
    const gone = at;
    at = at.nextSibling;
    gone.remove();
  }
}

async function ask(target, options) {
  const response = await fetch(target, options);
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return text;
}

async function loadDiffs() {
  for (const place of document.querySelectorAll('.task[open] [data-diff]:not(.asked)')) {
    place.className = 'asked';
    try {
      place.replaceChildren(...parse(await ask(`diff/${main.dataset.session}/${place.dataset.diff}`)).body.childNodes);
    } catch (error) {
      place.textContent = error.message;
      place.className = '';
    }
  }
}

let isLost = false;

async function refresh() {
  try {
    const next = parse(await ask('./'));
    if (isLost) say('');
    isLost = false;
    document.title = next.title;
    morph(main, next.querySelector('main'));
    filter();
    await loadDiffs();
  } catch {
    isLost = true;
    say('This page is out of date: afkd no longer serves it. For a new address, run afkctl web.', true);
  }
}

async function act({ method, subject }, verb) {
  if (method === 'stop' && !confirm('End the session? Agents are interrupted, and their work is kept.')) return;
  try {
    const body = JSON.stringify({ method, subject, verb, session: main.dataset.session });
    say((await ask('act', { method: 'POST', body })).split('\n')[0]);
  } catch (error) {
    say(error.message);
  }
  await refresh();
}

document.addEventListener('input', filter);
document.addEventListener('toggle', loadDiffs, true);
document.addEventListener('submit', (event) => {
  event.preventDefault();
  act(event.target.dataset, event.target.elements.verb.value);
});
document.addEventListener('click', ({ target }) => {
  const control = target.closest('a, button');
  if (control?.matches('.copy')) copy(control.previousElementSibling);
  else if (control?.dataset.method) act(control.dataset, control.dataset.verb);
  else if (control?.dataset.filter) setFilter(control.dataset.filter);
  else if (control?.hash) setTimeout(reveal, 0, control.hash);
});
reveal(location.hash);

// A page that takes long to draw asks less often, so that watching never slows the night.
for (let took = 0; main.dataset.live; ) {
  await new Promise((resolve) => setTimeout(resolve, Math.max(main.dataset.live === 'active' ? 1000 : 5000, 4 * took)));
  const start = performance.now();
  if (!document.hidden) await refresh();
  took = Math.min(performance.now() - start, 5000);
}
