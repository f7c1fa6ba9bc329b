import type { Route } from './routes.js';

export const OPERATIONS = {};
export const ROUTES: Route[] = [];
