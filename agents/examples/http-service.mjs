// A `url` agent. Start it with `node http-service.mjs`; PORT chooses the port.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { cancel } from "./wrapper/cancel.mjs";

const server = createServer(async (incoming, response) => {
  response.setHeader("content-type", "application/json");
  try {
    const { request } = await json(incoming);
    response.end(JSON.stringify({ entries: cancel(request) }));
  } catch (error) {
    response.writeHead(500).end(JSON.stringify({ error: { kind: "fault", message: String(error) } }));
  }
});

server.listen(process.env.PORT ?? 8080, "127.0.0.1", () => {
  console.log(`Listening at http://127.0.0.1:${server.address().port}/cancel`);
});
