const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5z";

/** Each status has a shape of its own, so that nobody has to tell them apart by colour. */
const PATHS = {
  pending: RING,
  running: "M8 1.75A6.25 6.25 0 1 1 1.75 8",
  succeeded: `${RING}M5.3 8.2l1.9 1.9 3.5-3.9`,
  failed: `${RING}M5.9 5.9l4.2 4.2m0-4.2-4.2 4.2`,
  skipped: `${RING}M5.3 8h5.4`,
  blocked: `${RING}M3.7 12.3l8.6-8.6`,
  cancelled: `${RING}M6.2 6.2h3.6v3.6H6.2z`,
  interrupted: `${RING}M6.5 5.8v4.4m3-4.4v4.4`,
  unknown: `${RING}M6.3 6.4a1.75 1.75 0 1 1 1.7 2.1M8 11v.1`,
  waiting: `${RING}M8 4.8V8l2 1.5`,
  warning: "M8 2 1.5 13.5h13zM8 6.5v3m0 2v.1",
  chevron: "m6 4 4 4-4 4",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zm3.4 7.9 3.1 3.1",
  plus: "M8 3.5v9M3.5 8h9",
  minus: "M3.5 8h9",
  fit: "M2.5 6V2.5H6m4 0h3.5V6m0 4v3.5H10m-4 0H2.5V10",
};

export type IconName = keyof typeof PATHS;

export const Icon = ({ name }: { name: IconName }) => (
  <svg class={`icon is-${name}`} viewBox="0 0 16 16" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
);

export const Logo = () => (
  <svg class="logo" viewBox="0 0 16 16" aria-hidden="true">
    <rect width="16" height="16" rx="4" />
    <path d="m4 5 3 3-3 3m5 0h3" />
  </svg>
);
