/** Memwell's HTTP API, of a running server or of a private one that is started when needed. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

export interface Settings {
  command?: string;
  args?: string[];
  url?: string;
  key?: string;
  space?: string;
  budget?: number;
  groups?: boolean;
}

interface Address {
  url: string;
  token?: string | undefined;
  space: string;
}

/** The host gives a prompt's hook 15 seconds. */
const PATIENCE_MS = 12_000;

export class Server {
  readonly #settings: Settings;
  readonly #warn: (message: string) => void;
  #address: Promise<Address> | undefined;
  #stop: (() => void) | undefined;

  constructor(settings: Settings, warn: (message: string) => void) {
    this.#settings = settings;
    this.#warn = warn;
  }

  /** `path` gets the space's name, encoded. Without a name, it is the server's usual one. */
  async post<T>(
    named: string | undefined,
    path: (space: string) => string,
    body: string,
  ): Promise<T> {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const { url, token, space } = await this.#find(signal);
    const target = new URL(url.replace(/\/+$/, "") + path(encodeURIComponent(named ?? space)));
    const headers = {
      "Content-Type": "application/json",
      Accept: "application/json, text/event-stream",
      "MCP-Protocol-Version": "2025-11-25",
      ...(token ? { Authorization: `Bearer ${token}` } : {}),
    };
    // Not `fetch`, which the host may send through a proxy.
    const request = (target.protocol === "https:" ? https : http).request(target, {
      method: "POST",
      headers,
      signal,
      agent: false,
    });
    const reply = await new Promise<http.IncomingMessage>((resolve, reject) => {
      request.on("response", resolve).on("error", reject).end(body);
    });
    const answer = JSON.parse(await text(reply));
    if (reply.statusCode !== 200) {
      throw new Error([answer.detail, answer.hint].filter(Boolean).join("; "));
    }
    return answer;
  }

  stop(): void {
    this.#stop?.();
    this.#address = undefined;
  }

  #find(signal: AbortSignal): Promise<Address> | Address {
    const { url, key } = this.#settings;
    if (url) {
      return { url, token: key ?? process.env.MEMWELL_KEY, space: "default" };
    }
    this.#address ??= this.#start(signal).catch((error: unknown) => {
      this.stop();
      throw error;
    });
    return this.#address;
  }

  /** It ends when its input does, as it will with this process. */
  async #start(signal: AbortSignal): Promise<Address> {
    const { command = "memwell", args = [] } = this.#settings;
    const { MEMWELL_URL: _url, MEMWELL_KEY: _key, ...env } = process.env;
    const child = spawn(command, [...args, "--json", "serve", "--private", "--quiet"], {
      env,
      windowsHide: true,
    });
    const stop = (): void => void child.stdin.destroy();
    this.#stop = stop;
    let complaint = "";
    createInterface(child.stderr).on("line", (line) => {
      if (!line.startsWith("{")) {
        complaint += ` ${line.trim()}`;
      } else if (!line.includes('"level":"INFO"')) {
        this.#warn(line);
      }
    });
    const ended = once(child, "close").then((): never => {
      if (this.#stop === stop) {
        this.#address = undefined;
      }
      throw new Error(complaint.trim() || `${command} has ended`);
    });
    const [ready] = await Promise.race([
      once(createInterface(child.stdout), "line", { signal }),
      ended,
    ]);
    // It mustn't keep a host that has finished from ending.
    for (const handle of [child, ...(child.stdio.slice(0, 3) as Socket[])]) {
      handle.unref();
    }
    return JSON.parse(ready);
  }
}
