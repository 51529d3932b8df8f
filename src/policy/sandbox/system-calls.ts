// The seccomp filter of the sandbox. Namespaces leave a few ways out: a socket that is a file, a virtual machine's
// socket to its host, and the kernel's store of keys. This closes them.

/** For each processor: how the kernel names it, and the numbers of the system calls that matter here. */
const PROCESSORS: Record<string, { id: number; socket: number; socketpair: number; keys: number[] }> = {
  x64: { id: 0xc000003e, socket: 41, socketpair: 53, keys: [248, 249, 250] },
  arm64: { id: 0xc00000b7, socket: 198, socketpair: 199, keys: [217, 218, 219] },
};
/** An io_uring can open sockets without the system call. */
const IO_URING_SETUP = 425;
/** The calls from here up are those of x32, which has the same ones under other numbers. */
const FIRST_X32_CALL = 0x40000000;
const SOCKET_TYPE = { bits: 0xf, stream: 1 };

/** Where the filter finds each fact about a call. */
const FIELD = { number: 0, processor: 4, secondArgument: 24 };
const OPERATION = { load: 0x20, and: 0x54, ifEqual: 0x15, ifAtLeast: 0x35, answer: 0x06 };
const ALLOW = 0x7fff0000;
const FAIL_WITH_EPERM = 0x00050001;

/** A test skips this many of the instructions after it if it holds, and that many if it does not. */
type Instruction = [operation: number, value: number, skipIfTrue?: number, skipIfFalse?: number];

const REFUSE: Instruction = [OPERATION.answer, FAIL_WITH_EPERM];
const refuseIf = (test: number, value: number): Instruction[] => [[test, value, 0, 1], REFUSE];
const refuseUnless = (value: number): Instruction[] => [[OPERATION.ifEqual, value, 1, 0], REFUSE];

function encode([operation, value, skipIfTrue = 0, skipIfFalse = 0]: Instruction): Buffer {
  const bytes = Buffer.of(operation, 0, skipIfTrue, skipIfFalse, 0, 0, 0, 0);
  bytes.writeUInt32LE(value, 4);
  return bytes;
}

/** The filter as a classic BPF program, or nothing if this kind of processor is not known here. */
export function systemCallFilter(): Buffer | undefined {
  const processor = PROCESSORS[process.arch];
  if (!processor) return undefined;
  const { id, socket, socketpair, keys } = processor;
  // Programs talk to their children through pairs of stream sockets. Any other kind could be given a new address.
  const checkPair: Instruction[] = [
    [OPERATION.load, FIELD.secondArgument],
    [OPERATION.and, SOCKET_TYPE.bits],
    ...refuseUnless(SOCKET_TYPE.stream),
  ];
  const program: Instruction[] = [
    [OPERATION.load, FIELD.processor],
    ...refuseUnless(id),
    [OPERATION.load, FIELD.number],
    ...refuseIf(OPERATION.ifAtLeast, FIRST_X32_CALL),
    ...[socket, IO_URING_SETUP, ...keys].flatMap((call) => refuseIf(OPERATION.ifEqual, call)),
    [OPERATION.ifEqual, socketpair, 0, checkPair.length],
    ...checkPair,
    [OPERATION.answer, ALLOW],
  ];
  return Buffer.concat(program.map(encode));
}
