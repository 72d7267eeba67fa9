/**
 * Tells a group from a private chat. A session's key isn't enough: the host can be set to run
 * groups in the main session, and then names no chat type to a plug-in.
 */

import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";

/** What the host tells a hook or a tool, each under names of its own. */
export interface Place {
  agentId?: string | undefined;
  sessionId?: string | undefined;
  sessionKey?: string | undefined;
  trigger?: string | undefined;
  channel?: string | undefined;
  messageProvider?: string | undefined;
  messageChannel?: string | undefined;
  chatId?: string | undefined;
  channelId?: string | undefined;
  nativeChannelId?: string | undefined;
  deliveryContext?: { to?: string | undefined } | undefined;
  senderId?: string | undefined;
  requesterSenderId?: string | undefined;
}

interface LatestChat {
  isDirect: boolean;
  ids: string[];
}

/** The host's own interface, where only its operator types. */
const OWN_CHANNEL = "webchat";

/** Whether groups and private chats may take turns in this session. */
export function isMixed(api: OpenClawPluginApi, { sessionKey = "" }: Place): boolean {
  const config = api.runtime?.config?.current?.() ?? api.config;
  const scopes = [config, ...(config?.bindings ?? [])].map(
    (it) => (it as { session?: { groupScope?: string } } | undefined)?.session?.groupScope,
  );
  const hasGroupsInMain = scopes.includes("main") || config?.session?.scope === "global";
  return hasGroupsInMain && !/:(direct|group|channel):/.test(sessionKey);
}

/** In a mixed session, a chat counts as a group unless something shows that it is private. */
export function isGroup(api: OpenClawPluginApi, place: Place): boolean {
  if (/:(group|channel):/.test(place.sessionKey ?? "")) {
    return true;
  }
  const channel = place.channel ?? place.messageChannel ?? place.messageProvider;
  if (!channel || channel === OWN_CHANNEL) {
    return false;
  }
  const chat = bareId(
    place.chatId ?? place.channelId ?? place.nativeChannelId ?? place.deliveryContext?.to,
  );
  if (chat && chat === bareId(place.senderId ?? place.requesterSenderId)) {
    return false;
  }
  const latest = latestChat(api, place);
  if (!isMixed(api, place)) {
    return latest?.isDirect === false && latest.ids.includes(chat);
  }
  // Another chat may have written since this turn's did.
  return !(latest?.isDirect && latest.ids.includes(chat));
}

/** The chat that last wrote to the session, as the host has recorded it. */
function latestChat(api: OpenClawPluginApi, place: Place): LatestChat | undefined {
  const { agentId = "main", sessionKey = "" } = place;
  try {
    const sessions = api.runtime.agent.session;
    const storePath = sessions.resolveStorePath(api.config.session?.store, { agentId });
    const delivery = sessions.getSessionEntry({ agentId, sessionKey, storePath })?.delivery;
    if (delivery?.kind !== "external" || !delivery.origin.chatType) {
      return undefined;
    }
    const { chatType, nativeChannelId, to, from } = delivery.origin;
    const ids = [nativeChannelId, to, from].map(bareId).filter(Boolean);
    return { isDirect: chatType === "direct", ids };
  } catch {
    return undefined;
  }
}

/** Without prefixes such as `telegram:` or `channel:`. */
function bareId(id: string | undefined): string {
  return (id ?? "").toLowerCase().replace(/^([a-z-]+:)+/, "");
}
