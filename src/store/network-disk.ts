import { statfsSync } from "node:fs";

/** Linux's numbers for the file systems that several machines share, from `linux/magic.h`. */
const NETWORK_TYPES = { nfs: 0x6969, smb: 0x517b, cifs: 0xff534d42, smb2: 0xfe534d42, ceph: 0xc36400, afs: 0x5346414f };

export const isOnNetworkDisk = (path: string): boolean => Object.values(NETWORK_TYPES).includes(statfsSync(path).type);
