// A pi extension that has every request name the declared model.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default function (pi: ExtensionAPI): void {
  pi.on("before_provider_request", (event) => ({ ...(event.payload as object), model: process.env.ORBI_MODEL }));
}
