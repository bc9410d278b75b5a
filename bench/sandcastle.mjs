// Runs so many tasks through sandcastle, four at a time: a worktree, the agent, the gate, the clean-up.
import { claudeCode, createSandbox } from '@ai-hero/sandcastle';
import { noSandbox } from '@ai-hero/sandcastle/sandboxes/no-sandbox';

const waiting = [...Array(Number(process.argv[2])).keys()];
const agent = claudeCode('none', { captureSessions: false });

async function runAgent(place, task, triesLeft) {
  try {
    await place.run({ agent, prompt: `JOB_${task} now` });
  } catch (error) {
    // Its tasks write to one git configuration, and collide there.
    if (triesLeft === 0 || !error.message.includes('could not lock config file')) throw error;
    await runAgent(place, task, triesLeft - 1);
  }
}

async function takeTasks() {
  for (let task = waiting.shift(); task !== undefined; task = waiting.shift()) {
    const place = await createSandbox({ branch: `job/${task}`, sandbox: noSandbox() });
    await runAgent(place, task, 10);
    await place.exec('true');
    await place.close();
  }
}

await Promise.all(Array.from({ length: 4 }, takeTasks));
