/** Starts the half of a sign-in that the page keeps. */
export const PAGE_KEY_PREFIX = 'page.';
/** A sign-in link is the hub's address, `/`, this, and the code. A fragment never reaches a server or its log. */
export const SIGN_IN_FRAGMENT = '#sign-in=';
