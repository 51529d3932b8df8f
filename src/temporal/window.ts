/**
 * Lets only so many pieces of work be open at once. Those that wait cost no promise, as they would in p-queue:
 * Temporal's sandbox traces each one, and thousands at once would time a workflow task out.
 */
export class Window {
  readonly #waiting: ((close: () => void) => void)[] = [];
  #next = 0;
  #room: number;

  constructor(size: number) {
    this.#room = size;
  }

  add(open: (close: () => void) => void): void {
    this.#waiting.push(open);
    this.#advance();
  }

  #advance(): void {
    while (this.#room > 0 && this.#next < this.#waiting.length) {
      this.#room--;
      this.#waiting[this.#next++]?.(this.#close);
    }
  }

  readonly #close = (): void => {
    this.#room++;
    this.#advance();
  };
}
