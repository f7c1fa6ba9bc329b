import * as z from 'zod';
import { operation, requireOwner } from '../define.js';
import type { Route } from '../http/routes.js';
import { check, label } from '../schemas.js';

const surroundings = z.object({
  cwd: z.string(),
  env: z.record(z.string(), z.string()),
  umask: z.int().min(0).max(0o777),
});

const signInCode = operation(
  z.object({ surroundings: surroundings.optional() }),
  async ({ authenticator, sender }, input) => {
    requireOwner(sender, 'open the dashboard');
    return authenticator.signIns.newCode(input.surroundings);
  },
);

export const OPERATIONS = { signInCode };

const withCode = z.object({ code: label });

export const ROUTES: Route[] = [
  {
    method: 'post',
    path: '/api/sign-in-codes',
    summary: 'Make a code that signs one browser in, at /#sign-in=<code>',
    response: withCode.extend({ expiresAt: z.iso.datetime() }),
    run: (call) => signInCode(call, {}),
  },
  {
    method: 'post',
    path: '/api/sign-in',
    summary: 'Spend a code. The key, as a bearer token, works only together with the cookie that this sets',
    public: true,
    body: withCode,
    response: z.object({ key: z.string() }),
    async run({ authenticator }, { body, request }) {
      const secure = authenticator.origins.of(request).startsWith('https:');
      const { key, cookie } = authenticator.signIns.open(check(withCode, body).code, secure);
      return Response.json({ key }, { headers: { 'set-cookie': cookie } });
    },
  },
  {
    method: 'delete',
    path: '/api/sign-in',
    summary: "End the caller's sign-in",
    response: z.object({}),
    async run({ authenticator }, { request }) {
      authenticator.signIns.close(request);
      return {};
    },
  },
];
