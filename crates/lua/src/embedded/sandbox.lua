-- Runs the user's chunk without access to files or processes, and gives the function of one point.

local say, note_line, text, inputs, outputs, changing, reruns = ...
local PRINTED, STALE = 1, 2

local function printer(separator)
  return function(...)
    local parts = table.pack(...)
    for i = 1, parts.n do parts[i] = tostring(parts[i]) end
    say(PRINTED, table.concat(parts, separator))
  end
end

local function copy(original)
  local made = {}
  for key, value in next, original do made[key] = value end
  return made
end

local library = copy(_G)
library.dofile, library.loadfile, library.warn = nil, nil, printer("")
library.print, library.io = printer("\t"), { write = printer("") }
library.os = { exit = function() error("the chunk calls `os.exit`", 0) end }
library.mathx = math

-- Instructions are not counted in finalisers, nor in handlers of the error that ends the count.
function library.setmetatable(object, meta)
  assert(type(meta) ~= "table" or rawget(meta, "__gc") == nil, "`__gc` is not available")
  return setmetatable(object, meta)
end

function library.xpcall(work, handler, ...)
  local results = table.pack(pcall(work, ...))
  if results[1] then return table.unpack(results, 1, results.n) end
  return false, select(2, pcall(handler, results[2]))
end

-- Nor are they in these loops of the library, which no memory bounds.
local rep, move = string.rep, table.move
function string.rep(part, count, separator)
  return rep(part, part == "" and (separator or "") == "" and 0 or count, separator)
end

function table.move(source, first, last, ...)
  assert(last + 0.0 - first < 1 << 24, "too many elements to move")
  return move(source, first, last, ...)
end

-- `is_unset` has the globals that the chunk left nil, and that the present point has yet to assign.
local globals, left, is_unset, is_stale

local watcher = {}

function watcher.__index(_, name)
  if is_unset[name] then
    is_stale = true
    say(STALE, name)
  end
end

function watcher.__newindex(_, name, value)
  is_unset[name] = nil
  rawset(globals, name, value)
end

local function start()
  globals, left, is_unset = copy(library), {}, {}
  globals._G = globals
  function globals.load(source, name, _, ...)
    return load(source, name, "t", select("#", ...) == 0 and globals or ...)
  end
  math.randomseed(0)
  local chunk, failure = load(text, "=chunk", "t", globals)
  if not chunk then error(failure, 0) end
  chunk()
  if rawget(globals, "f") == nil then error("the chunk defines no global function `f`", 0) end
  for _, name in ipairs(changing) do left[name] = rawget(globals, name) end
  if not getmetatable(globals) then setmetatable(globals, watcher) end
end

-- Puts back what the chunk left in the globals that a point can change.
local function restore()
  for _, name in ipairs(changing) do
    if left[name] ~= nil and not rawequal(left[name], rawget(globals, name)) then say(STALE, name) end
    rawset(globals, name, left[name])
    is_unset[name] = left[name] == nil
  end
end

local values = {}

local function run(...)
  local point = { ... }
  for position, name in ipairs(inputs) do point[name] = point[position] end
  local result = globals.f(point)
  if type(result) ~= "table" then error("`f` returns no table", 0) end
  for position, name in ipairs(outputs) do
    values[position] = tonumber(result[name] or false) or is_stale and 0 / 0
      or error("the table that `f` returns has no number `" .. name .. "`", 0)
  end
end

start()
return function(...)
  if reruns then start() end
  restore()
  is_stale = false
  local is_done, failure = xpcall(run, note_line, ...)
  if not is_done then
    if not is_stale then error(failure, 0) end
    for position in ipairs(outputs) do values[position] = 0 / 0 end
  end
  return table.unpack(values)
end
