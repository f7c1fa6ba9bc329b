export const TOKEN_RIGHTS = ['send', 'read', 'metrics'] as const;
export type TokenRight = (typeof TOKEN_RIGHTS)[number];
