import { readFileSync } from 'node:fs';

// Calls `obey` once for each JSON line that appears in FOLDER/orders. The result looks for new ones at once.
export function followOrders(folder, obey) {
  let done = 0;
  const look = () => {
    const lines = readFileSync(`${folder}/orders`, 'utf8').split('\n').slice(0, -1);
    while (done < lines.length) obey(JSON.parse(lines[done++]));
  };
  setInterval(look, 5);
  return look;
}
