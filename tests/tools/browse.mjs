/* global document, window */
// Usage: browse.mjs URL STEPS. Opens the page in Chromium, takes the steps, and prints what it found as JSON.
// STEPS is a JSON list of [verb, argument...]. The page's own policy on scripts is off when the first is ["unguarded"].
import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';

const { chromium } = createRequire(new URL('../../build/tools/', import.meta.url))('playwright-core');
const [url, stepsText] = process.argv.slice(2);
const steps = JSON.parse(stepsText);

const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
const browser = await chromium.launch({ executablePath, timeout: 120_000 });
try {
  const page = await browser.newPage({ bypassCSP: steps[0]?.[0] === 'unguarded' });
  page.setDefaultTimeout(90_000);
  const found = { errors: [], dialogs: [], requests: [], values: [] };
  page.on('pageerror', (error) => found.errors.push(error.message));
  page.on('console', (message) => message.type() === 'error' && found.errors.push(message.text()));
  page.on('request', (request) => request.url().startsWith(url) || found.requests.push(request.url()));
  page.on('dialog', (dialog) => found.dialogs.push(dialog.message()) && dialog.accept());
  await page.goto(url);

  const verbs = {
    unguarded: () => {},
    click: (selector) => page.locator(selector).first().click(),
    fill: (selector, text) => page.fill(selector, text),
    press: (key) => page.keyboard.press(key),
    see: (selector) => page.locator(selector).first().waitFor(),
    width: (width) => page.setViewportSize({ width, height: 800 }),
    scheme: (colorScheme) => page.emulateMedia({ colorScheme }),
    run: (...argv) => execFileSync(argv[0], argv.slice(1)),
    value: async (expression) => found.values.push(await page.evaluate(expression)),
  };
  for (const [verb, ...rest] of steps) await verbs[verb](...rest);

  const whole = await page.evaluate(() => {
    for (const details of document.querySelectorAll('details')) details.open = true;
    const all = [...document.querySelectorAll('main *')];
    return {
      text: document.querySelector('main').textContent,
      headings: [...document.querySelectorAll('h2')].map((heading) => heading.textContent),
      tags: [...new Set(all.map((element) => element.localName))],
      attributes: [...new Set(all.flatMap((element) => element.getAttributeNames()))],
      scrollsSideways: document.documentElement.scrollWidth > window.innerWidth,
    };
  });
  console.log(JSON.stringify({ ...found, ...whole }));
} finally {
  await browser.close();
}
