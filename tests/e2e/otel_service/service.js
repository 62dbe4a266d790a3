// Passes each request on to one dependency, and answers with its status: node service.js PORT URL
// It copies no header. All that travels with the call is OpenTelemetry's doing, with its default settings.
"use strict";

const { HttpInstrumentation } = require("@opentelemetry/instrumentation-http");
const { NodeTracerProvider } = require("@opentelemetry/sdk-trace-node");

new NodeTracerProvider().register();
new HttpInstrumentation();

// Only a module that is loaded after the instrumentation is patched.
const http = require("node:http");
const { setTimeout: sleep } = require("node:timers/promises");

const [port, dependency] = process.argv.slice(2);

http.createServer(async (request, response) => {
  const { searchParams } = new URL(request.url, dependency);
  await sleep(Number(searchParams.get("work_ms")));
  const answer = (status) => response.writeHead(status).end();
  const headers = searchParams.has("step") ? { "Ballast-Step": searchParams.get("step") } : {};
  http.request(dependency, { method: request.method, headers }, (reply) => answer(reply.resume().statusCode))
    .on("error", () => answer(502))
    .end();
}).listen(Number(port), "127.0.0.1");
