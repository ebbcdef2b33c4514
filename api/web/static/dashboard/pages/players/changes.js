import { useEffect, useRef } from "../../../lib/view.js";

/** Reloads a `useLoad` or a `usePages` each time that staff have changed the account. */
export function useAfresh(from, changes) {
  const seen = useRef(changes);
  useEffect(() => {
    if (seen.current !== changes) from.reload();
    seen.current = changes;
  }, [changes]);
  return from;
}
