-- A way to the editor over LuaSocket, which the game hands in. It never blocks, and connects again and again.

local LONGEST_LINE, MOST_UNSENT, CHUNK, RETRY = 32 * 2 ^ 20, 64 * 2 ^ 20, 65536, 0.5

---@param socket table LuaSocket's module.
---@param host string An IP address: looking a name up would block.
---@param port integer
---@return Transport
return function(socket, host, port)
  local transport, next_attempt = {}, 0
  local tcp, is_up, pieces, received, queued, unsent, chunk, sent

  function transport.close()
    if tcp then tcp:close() end
    tcp, is_up, pieces, received, queued, unsent, chunk, sent = nil, false, {}, 0, {}, 0, "", 0
  end
  transport.close()

  function transport.send(line)
    unsent = unsent + #line + 1
    if unsent <= MOST_UNSENT then queued[#queued + 1] = line .. "\n" end
  end

  local function dial()
    if socket.gettime() < next_attempt then return end
    transport.close()
    tcp, next_attempt = host:find(":") and socket.tcp6() or socket.tcp(), socket.gettime() + RETRY
    if not tcp then return end
    tcp:settimeout(0)
    tcp:connect(host, port)
  end

  local function flush()
    if sent == #chunk then chunk, sent, queued = table.concat(queued), 0, {} end
    if sent == #chunk then return end
    local all, _, some = tcp:send(chunk, sent + 1)
    local upto = math.floor(all or some or sent)
    sent, unsent = upto, unsent - (upto - sent)
  end

  -- Asking LuaSocket for a line would let a line without end fill the memory, so bytes are asked for.
  local function next_line()
    while received <= LONGEST_LINE do
      local last = pieces[#pieces] or ""
      local stop = last:find("\n", 1, true)
      if stop then
        pieces[#pieces] = last:sub(1, stop - 1)
        local line = table.concat(pieces)
        pieces, received = { last:sub(stop + 1) }, #last - stop
        return line
      end
      local all, fault, some = tcp:receive(CHUNK)
      local piece = all or some or ""
      if piece == "" then return nil, fault end
      pieces[#pieces + 1], received = piece, received + #piece
    end
    return nil, "too long"
  end

  function transport.receive()
    if tcp and not is_up and tcp:getpeername() then
      is_up = true
      tcp:setoption("tcp-nodelay", true)
    end
    if not is_up then return dial() end
    if unsent > MOST_UNSENT then return false end
    flush()
    local line, fault = next_line()
    if fault and fault ~= "timeout" then return false end
    return line
  end

  return transport
end
