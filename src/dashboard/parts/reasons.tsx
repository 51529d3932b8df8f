import type { IconName } from "./icon.tsx";
import { Prose } from "./labels.tsx";
import { Folded, Paged } from "./layout.tsx";
import { Notice } from "./states.tsx";

export interface StepReason {
  step: string;
  reason: string;
}

/** A notice that lists steps by their reasons, and gives each reason once. With no steps it shows nothing. */
export function Reasons({ kind, title, of }: { kind: IconName; title: string; of: StepReason[] }) {
  const stepsByReason = new Map(of.map(({ reason }) => [reason, [] as string[]]));
  for (const { step, reason } of of) stepsByReason.get(reason)?.push(step);
  return of.length === 0 ? null : (
    <Notice kind={kind}>
      <strong>{title}</strong>
      <Paged of={[...stepsByReason]} size={5}>
        {([reason, steps]) => (
          <>
            <code>
              <Folded text={steps.join(", ")} after={150} />
            </code>
            , as <Prose text={reason} />
          </>
        )}
      </Paged>
    </Notice>
  );
}
