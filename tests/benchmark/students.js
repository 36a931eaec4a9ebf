/** Students who drag at 60 moves a second, each with the page's request queue. Reads its options from standard input. */

import { Agent, request as sendRequest } from "node:http";
import { buffer, json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const { url, problems, seconds } = await json(process.stdin);
const report = { latencies: [], statuses: {}, finishedCount: 0 };

async function simulateStudent(problem, index) {
  // The query gives each student their own instance of the module.
  const { createRequestQueue, setTransport } = await import(`../../static/core/network.js?${index}`);
  const agent = new Agent({ keepAlive: true, maxSockets: 6 });
  setTransport(async (path, { body, ...options }) => {
    const response = await new Promise((resolve, reject) => {
      sendRequest(`${url}/${path}`, { ...options, agent }, resolve)
        .on("error", reject)
        .end(body);
    });
    const status = response.statusCode;
    report.statuses[status] = (report.statuses[status] ?? 0) + 1;
    await buffer(response);
    return { ok: status === 200, status, headers: new Headers(response.headers), json: async () => ({}) };
  });

  const completion = Promise.withResolvers();
  let isDragging = true;
  const queue = createRequestQueue("api/fit", {
    onResponse(_, { time }, isCurrent) {
      if (isDragging) report.latencies.push(performance.now() - time);
      else if (isCurrent) completion.resolve(report.finishedCount++);
    },
    onError: completion.resolve,
  });
  const [[x, y], ...others] = problem.points;
  const movePoint = (time) =>
    queue.enqueue({ time, body: { ...problem, points: [[x + 0.3 * Math.sin(time / 300), y], ...others] } });

  await sleep((200 * index) / problems.length);
  const timer = setInterval(() => movePoint(performance.now()), 1000 / 60);
  await sleep(1000 * seconds);
  clearInterval(timer);
  isDragging = false;
  movePoint(performance.now());
  await completion.promise;
  agent.destroy();
}

await Promise.all(problems.map(simulateStudent));
console.log(JSON.stringify(report));
