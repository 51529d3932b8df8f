import type { Importer } from "../source.ts";

export declare const importSource: Importer;
