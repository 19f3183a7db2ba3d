import type { ComponentChildren, JSX } from "preact";

export function MessagePage({
  title,
  text,
  children,
}: {
  title: string;
  text: string;
  children?: ComponentChildren;
}): JSX.Element {
  return (
    <main class="centered">
      <img src="/icon.svg" alt="" width="48" height="48" />
      <h1>{title}</h1>
      <p role="status">{text}</p>
      {children}
    </main>
  );
}
