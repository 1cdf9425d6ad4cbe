// A small, well-described server on the TypeScript SDK 2. Usage: [PORT=N] minimal.cjs NODE_MODULES stdio|http
const http = require("node:http");
const { createRequire } = require("node:module");

const [modules, transport] = process.argv.slice(2);
const requirePinned = createRequire(`${modules}/`);
const { McpServer, createMcpHandler } = requirePinned("@modelcontextprotocol/server");
const { serveStdio } = requirePinned("@modelcontextprotocol/server/stdio");
const { localhostOriginValidation, toNodeHandler } = requirePinned("@modelcontextprotocol/node");
const z = requirePinned("zod");

function createServer() {
  const server = new McpServer({ name: "minimal", version: "1.0.0" });
  const inputSchema = z.object({ name: z.string().describe("Who is to be greeted.") });
  server.registerTool("greet", { description: "Greets a person by name.", inputSchema }, ({ name }) => ({
    content: [{ type: "text", text: `Hello, ${name}` }],
  }));
  server.registerResource("motto", "notes://motto", { description: "The motto of the day." }, (uri) => ({
    contents: [{ uri: uri.href, text: "Mind the tide" }],
  }));
  const argsSchema = z.object({ topic: z.string().describe("What the essay is about.") });
  server.registerPrompt("essay", { description: "Asks for an essay.", argsSchema }, ({ topic }) => ({
    messages: [{ role: "user", content: { type: "text", text: `Write about ${topic}` } }],
  }));
  return server;
}

if (transport === "stdio") {
  serveStdio(createServer);
} else {
  const isOriginAllowed = localhostOriginValidation();
  const handle = toNodeHandler(createMcpHandler(createServer));
  const listener = http.createServer((request, response) => {
    if (isOriginAllowed(request, response)) handle(request, response);
  });
  listener.listen(Number(process.env.PORT), "127.0.0.1");
}
