// Loopback stand-ins for Chat Completions, LINE and GitHub, written from the vendors' API descriptions.
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/**
 * `answer(request)` resolves to `{ status?, headers?, body }`, or to `{ drop: true }` to break the connection. What is
 * put into `faults` is answered first, one for each request. `until(look)` waits for a truthy `look()`.
 */
async function startService(answer) {
  const requests = [];
  const faults = [];
  const changes = new EventEmitter();
  const server = createServer(async (req, res) => {
    const raw = await text(req).catch(() => '');
    const { method, headers: sent } = req;
    const request = { method, url: new URL(req.url, url), headers: sent, body: raw && JSON.parse(raw), aborted: false };
    requests.push(request);
    res.on('close', () => {
      request.aborted = !res.writableEnded;
      changes.emit('change');
    });
    const answering = faults.shift() ?? answer(request);
    changes.emit('change');
    const { status = 200, headers, body, drop } = await answering;
    if (drop) res.destroy();
    else {
      res.writeHead(status, { 'content-type': 'application/json', ...headers });
      res.end(typeof body === 'string' ? body : JSON.stringify(body));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    url,
    requests,
    faults,
    async until(look) {
      while (!look()) await once(changes, 'change');
    },
    close: () => server.close().closeAllConnections(),
  };
}

export function completion(message, finish_reason = 'stop') {
  const choice = { index: 0, message: { role: 'assistant', content: null, refusal: null, ...message }, finish_reason };
  return { body: { id: `chatcmpl-${randomUUID()}`, object: 'chat.completion', choices: [choice] } };
}

/** `decide(prompt, request)` gives the model's text, or a whole HTTP answer. `env` points a worker here. */
export async function startChat(decide = (prompt) => `echo: ${prompt}`) {
  const service = await startService(async (request) => {
    if (request.method !== 'POST' || request.url.pathname !== '/v1/chat/completions')
      return { status: 404, body: { error: { message: `Invalid URL (${request.method} ${request.url.pathname})` } } };
    const step = await decide(request.body.messages.at(-1).content, request);
    return typeof step === 'string' ? completion({ content: step }) : step;
  });
  return { ...service, env: { OPENAI_API_KEY: `sk-lab-${randomUUID()}`, OPENAI_BASE_URL: `${service.url}/v1` } };
}

/** `pushes` has what reached a phone. With `loseAnswers` at n, the next n pushes go out and their answers are lost. */
export async function startLine() {
  const token = `lab/${randomUUID()}+token=`;
  const accepted = new Map();
  const refuse = (property, message) => ({
    status: 400,
    body: { message: 'The request body has 1 error(s)', details: [{ message, property }] },
  });
  const service = await startService(({ method, url, headers, body }) => {
    if (method !== 'POST' || url.pathname !== '/v2/bot/message/push')
      return { status: 404, body: { message: 'Not found' } };
    if (headers.authorization !== `Bearer ${token}`)
      return { status: 401, body: { message: `Authentication failed: ${headers.authorization}` } };
    const key = headers['x-line-retry-key'];
    if (key !== undefined && !/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(key))
      return { status: 400, body: { message: "The value for the 'X-Line-Retry-Key' parameter is invalid" } };
    if (!/^[UCR][\da-f]{32}$/.test(body.to)) return refuse('to', 'is invalid');
    if (body.messages.length < 1 || body.messages.length > 5) return refuse('messages', 'Size must be between 1 and 5');
    if (body.messages.some(({ text }) => text.length < 1 || text.length > 5000))
      return refuse('messages[0].text', 'Length must be between 0 and 5000');
    if (accepted.has(key)) {
      const earlier = { 'x-line-accepted-request-id': accepted.get(key) };
      return { status: 409, headers: earlier, body: { message: 'The retry key is already accepted' } };
    }
    if (key) accepted.set(key, randomUUID());
    line.pushes.push({ to: body.to, texts: body.messages.map(({ text }) => text) });
    if (line.loseAnswers-- > 0) return { drop: true };
    return { body: { sentMessages: body.messages.map((_, index) => ({ id: String(index) })) } };
  });
  const env = { LINE_CHANNEL_ACCESS_TOKEN: token, LINE_TO: `U${'a'.repeat(32)}`, LINE_BASE_URL: service.url };
  const line = { ...service, env, pushes: [], loseAnswers: 0 };
  return line;
}

/** `issues` maps "owner/name#317" to `{ title, body, comments: [text] }`. */
export async function startGitHub(issues) {
  const token = `ghp_${randomUUID()}`;
  const post = (body, login) => ({ body, user: { login }, created_at: '2025-10-16T13:17:09Z' });
  const service = await startService(({ url, headers }) => {
    if (headers.authorization && !headers.authorization.endsWith(` ${token}`))
      return { status: 401, body: { message: `Bad credentials: ${headers.authorization}` } };
    const [, repository, number, listing] = /^\/repos\/(.+)\/issues\/(\d+)(\/comments)?$/.exec(url.pathname) ?? [];
    const issue = issues[`${repository}#${number}`];
    if (!issue) return { status: 404, body: { message: 'Not Found' } };
    const { title, body = null, comments = [] } = issue;
    if (!listing) {
      const html_url = `https://github.example/${repository}/issues/${number}`;
      const facts = { title, html_url, state: 'open', labels: [{ name: 'bug' }], comments: comments.length };
      return { body: { number: Number(number), ...facts, ...post(body, 'reporter') } };
    }
    const size = Math.min(100, Number(url.searchParams.get('per_page') ?? 30));
    const page = Number(url.searchParams.get('page') ?? 1);
    const next = `<${url.origin}${url.pathname}?per_page=${size}&page=${page + 1}>; rel="next"`;
    return {
      headers: page * size < comments.length ? { link: next } : {},
      body: comments.slice((page - 1) * size, page * size).map((text) => post(text, 'commenter')),
    };
  });
  return { ...service, env: { GITHUB_TOKEN: token, GITHUB_API_URL: service.url } };
}
