import { raw } from "hono/html";
import type { Child, PropsWithChildren } from "hono/jsx";
import { Logo } from "./icon.js";

const favicon = `data:image/svg+xml,${encodeURIComponent(String(<Logo />))}`;

export function Document({ title, head, children }: PropsWithChildren<{ title: string; head: Child }>) {
  return (
    <>
      {raw("<!doctype html>")}
      <html lang="en">
        <head>
          <meta charset="utf-8" />
          <meta name="viewport" content="width=device-width, initial-scale=1" />
          {head}
          <title>{`${title} · ledgerdiff`}</title>
          <link rel="icon" href={favicon} />
        </head>
        <body>{children}</body>
      </html>
    </>
  );
}
