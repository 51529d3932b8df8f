export { addresses, date, disk, host, memory, uptime, user } from "./machine.ts";
export { ports, processes, which } from "./programs.ts";
