import type { ComponentChildren } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";

interface DialogProps {
  title: string;
  isOpen: boolean;
  onEscape(): void;
  children: ComponentChildren;
}

function Dialog({ title, isOpen, onEscape, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const label = useId();
  useEffect(() => {
    if (!isOpen) return;
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    return () => opener?.focus();
  }, [isOpen]);
  return (
    <dialog ref={dialog} onClose={onEscape} aria-labelledby={label}>
      <h2 id={label}>{title}</h2>
      {children}
    </dialog>
  );
}

export interface DialogContent {
  title: string;
  /** `close` ends the dialog, and forgets what was typed in it. */
  content(close: () => void): ComponentChildren;
  /** It holds nothing that the user typed, and is worked out anew each time that it opens. */
  isFresh?: boolean;
}

/** A page's dialogs, by name. Escape only hides one, so it opens again with what was typed in it. */
export function useDialogs<Name extends string>(all: Record<Name, DialogContent>, onClosed: () => void) {
  const [shown, setShown] = useState<Name>();
  const [begun, setBegun] = useState<Name[]>([]);
  function open(name: Name): void {
    setShown(name);
    if (!begun.includes(name)) setBegun([...begun, name]);
  }
  function close(name: Name): void {
    setShown(undefined);
    setBegun((names) => names.filter((other) => other !== name));
    onClosed();
  }
  const dialogs = begun.map((name) => {
    const { title, content, isFresh } = all[name];
    const onEscape = () => (isFresh ? close(name) : setShown(undefined));
    return (
      <Dialog key={name} title={title} isOpen={name === shown} onEscape={onEscape}>
        {content(() => close(name))}
      </Dialog>
    );
  });
  return { open, dialogs };
}
