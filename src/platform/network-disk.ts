import { statfsSync } from "node:fs";
import { isMacOs } from "./index.ts";

/** Linux's numbers for the file systems that several machines share, from `linux/magic.h`. */
const ON_LINUX = { nfs: 0x6969, smb: 0x517b, cifs: 0xff534d42, smb2: 0xfe534d42, ceph: 0xc36400, afs: 0x5346414f };
/** From the kernel's `vfs_conf.c`. macOS numbers its other network file systems as it loads them, so they are missed. */
const ON_MACOS = { nfs: 2 };

const NETWORK_TYPES = Object.values(isMacOs ? ON_MACOS : ON_LINUX);

export const isOnNetworkDisk = (path: string): boolean => NETWORK_TYPES.includes(statfsSync(path).type);
