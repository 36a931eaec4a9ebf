import assert from "node:assert/strict";
import { afterEach, beforeEach, mock, test } from "node:test";
import { createRequestQueue, fetchOnce, setTransport } from "../../static/core/network.js";
import { createKernelTransport } from "../../static/notebook/transport.js";

const FRAME_MS = 17;

beforeEach(() => {
  mock.timers.enable({ apis: ["setTimeout", "Date"] });
  mock.method(performance, "now", () => Date.now());
  mock.method(Math, "random", () => 0);
});
afterEach(() => mock.reset());

async function advanceTime(durationMs) {
  for (let elapsedMs = 0; elapsedMs < durationMs; elapsedMs++) {
    mock.timers.tick(1);
    await new Promise(setImmediate);
  }
}

/**
 * Create a queue whose inputs are 1, 2, 3…, on a fake transport. `network` sets the outcome of each request when it is
 * sent, and `overrides` replaces its fields for the next request of one input.
 */
function createFixture(conditions = {}, path = "api/fit") {
  const network = { roundTripMs: 80, queueMs: 0, workMs: 3, status: 200, hasTiming: true, ...conditions };
  const [requests, responses, errors, overrides] = [[], [], [], new Map()];
  let [input, activeCount] = [0, 0];

  const transport = (_, { body, signal }) =>
    new Promise((resolve, reject) => {
      // A long poll.
      if (!body) return signal.addEventListener("abort", () => reject(signal.reason));
      const value = JSON.parse(body).value;
      const { roundTripMs, queueMs, workMs, status, hasTiming } = { ...network, ...overrides.get(value) };
      overrides.delete(value);
      const request = { value, time: Date.now(), depth: ++activeCount, isAborted: false };
      requests.push(request);
      const headers = new Headers(status === 503 ? { "Retry-After": "1" } : {});
      if (hasTiming) headers.set("Server-Timing", `queue;dur=${queueMs}, work;dur=${workMs}`);
      const handleAbort = () => {
        clearTimeout(timer);
        activeCount--;
        request.isAborted = true;
        reject(signal.reason);
      };
      const respond = () => {
        signal.removeEventListener("abort", handleAbort);
        activeCount--;
        resolve({ ok: status === 200, status, headers, json: async () => ({ value }) });
      };
      const timer = setTimeout(respond, roundTripMs + queueMs + workMs);
      signal.addEventListener("abort", handleAbort);
    });
  setTransport(transport);

  const queue = createRequestQueue(path, {
    onResponse({ value }, { body }, isCurrent) {
      assert.equal(value, body.value);
      assert.equal(isCurrent, value === input);
      assert.ok(value > (responses.at(-1) ?? 0), `response ${value} followed ${responses.at(-1)}`);
      responses.push(value);
    },
    onError: ({ status }) => errors.push(status),
  });

  /** Enqueue `count` inputs. Return the number of responses, and the most requests in flight, during that time. */
  async function drag(count, intervalMs = FRAME_MS) {
    const [requestCount, responseCount] = [requests.length, responses.length];
    for (let step = 0; step < count; step++) {
      queue.enqueue({ body: { value: ++input } });
      await advanceTime(intervalMs);
    }
    const depth = Math.max(...requests.slice(requestCount).map((request) => request.depth));
    return { responseCount: responses.length - responseCount, depth };
  }

  return { network, overrides, requests, responses, errors, queue, drag, getActiveCount: () => activeCount };
}

/** Return a fixture with a full pipeline, whose next input is 31. */
async function createPipelinedFixture() {
  const fixture = createFixture();
  await fixture.drag(30);
  assert.ok(fixture.getActiveCount() >= 4);
  return fixture;
}

for (const workMs of [3, 15, 30, 60])
  test(`an 80 ms round trip keeps 80% of the loopback rate of ${workMs} ms fits`, async () => {
    const counts = [];
    for (const roundTripMs of [1, 80]) {
      const { drag, responses } = createFixture({ roundTripMs, workMs });
      counts.push((await drag(180)).responseCount);
      await advanceTime(400);
      assert.equal(responses.at(-1), 180);
    }
    assert.ok(counts[1] >= 0.8 * counts[0], `${counts}`);
  });

for (const [name, conditions, path] of [
  ["on loopback", { roundTripMs: 1 }],
  ["for a slow fit", { workMs: 200 }],
  ["on a loaded server", { queueMs: 50 }],
  ["without Server-Timing", { hasTiming: false }],
  ["on a panel's route", {}, "api/explain"],
])
  test(`one request is in flight ${name}`, async () => {
    const { drag, responses } = createFixture(conditions, path);
    assert.equal((await drag(60)).depth, 1);
    await advanceTime(700);
    assert.equal(responses.at(-1), 60);
  });

for (const change of [{ workMs: 300 }, { queueMs: 60 }, { roundTripMs: 400 }])
  test(`the pipeline drains after ${JSON.stringify(change)}, and refills when that ends`, async () => {
    const { drag, network } = await createPipelinedFixture();
    const original = { ...network };
    Object.assign(network, change);
    await drag(35);
    const depths = [];
    for (let step = 0; step < 40; step++) depths.push((await drag(1)).depth);
    assert.ok(depths.includes(1), `${depths}`);
    // A longer round trip is congestion only until a request that is sent alone has the same delay.
    if (!change.roundTripMs) assert.equal(Math.max(...depths), 1);
    Object.assign(network, original);
    await drag(150);
    assert.ok((await drag(30)).responseCount >= 28);
    await advanceTime(400);
  });

test("requests are evenly spaced, however fast the input is", async () => {
  const { drag, requests } = await createPipelinedFixture();
  assert.ok((await drag(500, 1)).depth <= 6);
  const times = requests.slice(-20).map(({ time }) => time);
  for (let index = 1; index < times.length; index++) assert.ok(Math.abs(times[index] - times[index - 1] - 15) <= 5);
  await advanceTime(400);
});

test("long polls keep their connections, and never block the first request", async () => {
  const { drag } = await createPipelinedFixture();
  const controller = new AbortController();
  const startPolls = (count) =>
    Array.from({ length: count }, () => fetchOnce("poll", undefined, controller).catch(() => undefined));
  startPolls(2);
  assert.equal((await drag(30)).depth, 4);
  startPolls(4);
  assert.equal((await drag(30)).depth, 1);
  controller.abort();
  await advanceTime(400);
});

test("a drag after a pause starts with one request", async () => {
  const { drag } = await createPipelinedFixture();
  await advanceTime(1500);
  assert.equal((await drag(4)).depth, 1);
  await advanceTime(400);
});

test("an overtaken response is dropped, and an overtaken failure is ignored", async () => {
  const { drag, overrides, responses, requests, errors } = await createPipelinedFixture();
  overrides.set(31, { roundTripMs: 200 }).set(32, { roundTripMs: 200, status: 502 });
  await drag(3);
  await advanceTime(2000);
  assert.deepEqual(responses.slice(-2), [30, 33]);
  assert.equal(requests.at(-1).value, 33);
  assert.deepEqual(errors, []);
});

test("only the latest input's error is reported, and no older response follows it", async () => {
  const { drag, overrides, responses, errors } = await createPipelinedFixture();
  overrides.set(31, { status: 500 }).set(32, { roundTripMs: 200 }).set(33, { status: 422 });
  await drag(3);
  await advanceTime(2000);
  assert.deepEqual(errors, [422]);
  assert.equal(responses.at(-1), 30);
});

test("several 503s cause one retry, of the latest input, after Retry-After", async () => {
  const { drag, overrides, requests, responses, errors } = await createPipelinedFixture();
  for (const value of [31, 32, 33]) overrides.set(value, { status: 503 });
  await drag(3);
  const requestCount = requests.length;
  await advanceTime(1000);
  assert.equal(requests.length, requestCount);
  await advanceTime(2000);
  assert.deepEqual(
    requests.slice(requestCount).map(({ value }) => value),
    [33],
  );
  assert.equal(responses.at(-1), 33);
  assert.deepEqual(errors, []);
});

test("an outage is reported, and the latest input is answered after it", async () => {
  const { drag, network, responses, errors } = await createPipelinedFixture();
  network.status = 502;
  await drag(10);
  assert.equal((await drag(250)).depth, 1);
  assert.ok(errors.includes(502));
  network.status = 200;
  await advanceTime(1500);
  assert.equal(responses.at(-1), 290);
});

test("superseded slow requests are aborted, and the latest is not", async () => {
  const { drag, network, requests, responses, getActiveCount } = await createPipelinedFixture();
  network.workMs = 2000;
  await drag(3);
  await advanceTime(400);
  assert.equal(getActiveCount(), 1);
  assert.deepEqual(
    requests.filter(({ isAborted }) => isAborted).map(({ value }) => value),
    [31, 32],
  );
  await advanceTime(2000);
  assert.equal(responses.at(-1), 33);
});

test("a request that gets no response times out and is repeated", async () => {
  const { drag, overrides, responses } = createFixture();
  overrides.set(1, { roundTripMs: 60_000 });
  await drag(1);
  mock.timers.tick(20_000);
  await advanceTime(400);
  assert.deepEqual(responses, [1]);
});

test("close aborts every request and cancels a retry, and the queue stays usable", async () => {
  const { drag, queue, overrides, responses, errors, getActiveCount } = await createPipelinedFixture();
  const responseCount = responses.length;
  queue.close();
  assert.equal(getActiveCount(), 0);
  overrides.set(31, { status: 503 });
  await drag(1, 200);
  queue.close();
  await advanceTime(2000);
  assert.equal(responses.length, responseCount);
  await drag(1, 200);
  assert.equal(responses.at(-1), 32);
  assert.deepEqual(errors, []);
});

test("the kernel's transport sends a pipelined request at once, and holds any other until all are answered", async () => {
  const resolvers = [];
  const transport = createKernelTransport(() => new Promise((resolve) => resolvers.push(resolve)));
  const kernelResponse = { status: 200, headers: { "Server-Timing": "work;dur=2" }, content: "{}" };
  const first = transport("api/fit", {});
  await advanceTime(1);
  transport("api/fit", { isPipelined: true });
  transport("api/generate", {});
  await advanceTime(1);
  assert.equal(resolvers.length, 2);
  resolvers[0](kernelResponse);
  assert.equal((await first).headers.get("Server-Timing"), "work;dur=2");
  await advanceTime(1);
  assert.equal(resolvers.length, 2);
  resolvers[1](kernelResponse);
  await advanceTime(1);
  assert.equal(resolvers.length, 3);
});

for (const workMs of [1, 4, 20])
  test(`40 clients with ${workMs} ms fits never have more than 40 requests on a shared server`, async () => {
    let [serverFreeTime, maxQueueLength, responseCount] = [0, 0, 0];
    const sleep = (durationMs) => new Promise((resolve) => setTimeout(resolve, durationMs));
    async function transport() {
      await sleep(40);
      const queueMs = Math.max(serverFreeTime - Date.now(), 0);
      serverFreeTime = Date.now() + queueMs + workMs;
      maxQueueLength = Math.max(maxQueueLength, 1 + queueMs / workMs);
      await sleep(queueMs + workMs + 40);
      const headers = new Headers({ "Server-Timing": `queue;dur=${queueMs}, work;dur=${workMs}` });
      return { ok: true, headers, json: async () => ({}) };
    }
    const queues = [];
    for (let index = 0; index < 40; index++) {
      // The query gives each client its own instance of the module.
      const network = await import(`../../static/core/network.js?${workMs}-${index}`);
      network.setTransport(transport);
      queues.push(network.createRequestQueue("api/fit", { onResponse: () => responseCount++, onError: assert.fail }));
    }
    for (let frame = 0; frame < 240; frame++) {
      for (const queue of queues) queue.enqueue({ body: {} });
      await advanceTime(FRAME_MS);
    }
    assert.ok(maxQueueLength <= 40, `${maxQueueLength}`);
    // With one request in flight, 1 ms fits would use 49% of the server's time.
    assert.ok(responseCount * workMs >= 0.6 * 240 * FRAME_MS, `${responseCount}`);
  });
