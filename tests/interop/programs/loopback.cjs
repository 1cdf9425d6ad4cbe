// Preloaded into Node programs: a listener that names no host gets 127.0.0.1, not every interface.
const dns = require("node:dns");
const net = require("node:net");

const LOOPBACK = "127.0.0.1";
const { listen } = net.Server.prototype;

// With a host, listen() binds only after a look-up, and some callers read address() straight away.
const { lookup } = dns;
function lookUpAtOnce(_host, options, callback) {
  if (options?.all) callback(null, [{ address: LOOPBACK, family: 4 }]);
  else (callback ?? options)(null, LOOPBACK, 4);
}

net.Server.prototype.listen = function (port, ...rest) {
  if (!/^\d+$/.test(String(port)) || typeof rest[0] === "string") return listen.call(this, port, ...rest);
  dns.lookup = lookUpAtOnce;
  try {
    return listen.call(this, port, LOOPBACK, ...rest);
  } finally {
    dns.lookup = lookup;
  }
};
