/** Returns true, which tells the server that the request is answered. */
export function sendJson(res, status, value) {
  res.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
  return true;
}
