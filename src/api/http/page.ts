import type { HttpBindings } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import type { Hono, MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { packageFile } from '../../system/home.js';

const SELF = ["'self'"];
const NONE = ["'none'"];

/** Serves the dashboard's files. They hold no data, so they need no token. */
export function mountPage(app: Hono<{ Bindings: HttpBindings }>): void {
  const guarded = secureHeaders({
    contentSecurityPolicy: {
      defaultSrc: NONE,
      scriptSrc: SELF,
      styleSrc: SELF,
      imgSrc: SELF,
      connectSrc: SELF,
      baseUri: NONE,
      formAction: NONE,
      frameAncestors: NONE,
      // With no policy allowed, the browser refuses every way of turning text into HTML.
      requireTrustedTypesFor: ["'script'"],
      trustedTypes: NONE,
    },
    xFrameOptions: 'DENY',
    // It would hold for every port of the host, and so shut out the plain one.
    strictTransportSecurity: false,
  });
  const files = serveStatic({ root: packageFile('dist/web') });
  app.get('/', guarded, cached('no-cache'), files);
  app.get('/assets/:file', guarded, cached('max-age=31536000, immutable'), files);
}

function cached(rule: string): MiddlewareHandler {
  return async (c, next) => {
    await next();
    if (c.res.ok) c.header('cache-control', rule);
  };
}
