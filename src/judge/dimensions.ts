export const DIMENSIONS = ['correctness', 'tests', 'style', 'security', 'performance'] as const;

export type Dimension = (typeof DIMENSIONS)[number];
