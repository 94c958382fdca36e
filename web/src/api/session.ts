import { createContext } from "preact";
import { useContext } from "preact/hooks";

export interface Session {
  user: string | null;
  signIn: "none" | "token" | "proxy";
  canRead: boolean;
  signedIn: boolean;
  canSignOut: boolean;
  seesAll: boolean;
  readOnly: boolean;
  cluster: string | null;
  version: string | null;
  demo: boolean;
  /** Their names, once they are known. */
  groups: string[] | null;
}

export const SessionContext = createContext<Session | undefined>(undefined);

/** Undefined until the server has said; pages do not wait for it. */
export function useSession(): Session | undefined {
  return useContext(SessionContext);
}
