-- wrk's script: a payment under a fresh random key, under one of 1,000 keys, or under none.
local keys, before, after, plain
local sent = 0

function init(arguments)
  keys = arguments[1]
  math.randomseed(tonumber(arguments[2]))
  wrk.method, wrk.body = "POST", '{"account": "acct_1042", "amount": 1999, "currency": "eur"}'
  wrk.headers["Content-Type"] = "application/json"
  wrk.headers["Authorization"] = "Bearer 0123456789abcdef0123456789abcdef"
  if keys ~= "none" then wrk.headers["Idempotency-Key"] = "KEY" end
  before, after = wrk.format():match("^(.-)KEY(.*)$")
  plain = wrk.format()
end

local function word() return math.random(0, 0x7fffffff) end

function request()
  if keys == "none" then return plain end
  sent = sent + 1
  if keys == "repeated" then return before .. sent % 1000 .. after end
  return before .. ("%08x%08x%08x%08x"):format(word(), word(), word(), word()) .. after
end

function done(summary, latency)
  local errors = summary.errors
  print(("figures %d %d %d %d %d"):format(summary.requests, summary.duration, latency:percentile(50),
    latency:percentile(99), errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
