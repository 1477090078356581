// A pi extension that refuses to change an existing file until the agent has read it.

import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

/** The existing file that a tool's `path` names, in any spelling that pi accepts. */
function existingFile(path: unknown, cwd: string): string | undefined {
  if (typeof path !== "string") return undefined;
  const spellings = [path, path.replace(/^@/, "")].map((spelling: string): string =>
    spelling.startsWith("file://") ? fileURLToPath(spelling) : resolve(cwd, spelling.replace(/^~(?=\/)/, homedir())),
  );
  const found = spellings.find(existsSync);
  return found && realpathSync(found);
}

export default function (pi: ExtensionAPI): void {
  const known = new Set<string>();

  pi.on("tool_result", (event, context) => {
    if (event.isError || !["read", "write"].includes(event.toolName)) return;
    const file = existingFile(event.input.path, context.cwd);
    if (file) known.add(file);
  });

  pi.on("tool_call", (event, context) => {
    if (!["edit", "write"].includes(event.toolName) || !("path" in event.input)) return undefined;
    const file = existingFile(event.input.path, context.cwd);
    if (!file || known.has(file)) return undefined;
    return { block: true, reason: `You have not read ${event.input.path}. Read it with the read tool first.` };
  });
}
