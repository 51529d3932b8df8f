/** From the mildest to the gravest. */
export const EFFECTS = ["read", "write", "unknown", "destructive"] as const;
export type Effect = (typeof EFFECTS)[number];

export const gravest = (...effects: Effect[]): Effect =>
  effects.reduce((worst, effect) => (EFFECTS.indexOf(effect) > EFFECTS.indexOf(worst) ? effect : worst), "read");
