/** This has a file of its own because the library's public types name it, and they must not need `openai`'s. */
export interface Message {
  role: "system" | "user" | "assistant";
  content: string;
}
