-- A way to the editor over LuaSocket, which the game hands in. It never blocks, and connects again and again.

local LONGEST_LINE, MOST_UNSENT, CHUNK = 32 * 2 ^ 20, 64 * 2 ^ 20, 65536
-- Seconds between attempts, and seconds that a handshake may take.
local RETRY, LONGEST_HANDSHAKE = 0.5, 2

---@param socket table LuaSocket's module.
---@param host string An IP address: looking a name up would block.
---@param port integer
---@return Transport
return function(socket, host, port)
  local transport, dialled = {}, -math.huge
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
    if socket.gettime() < dialled + (tcp and LONGEST_HANDSHAKE or RETRY) then return end
    transport.close()
    tcp, dialled = host:find(":") and socket.tcp6() or socket.tcp(), socket.gettime()
    if not tcp then return end
    tcp:settimeout(0)
    tcp:connect(host, port)
  end

  -- A socket becomes writable when its handshake has ended, well or badly. On Windows it has a peer before that.
  local function finish_handshake()
    local can_ask, _, writable = pcall(socket.select, nil, { tcp }, 0)
    if can_ask and not writable[1] then return end
    -- Elsewhere `select` refuses a descriptor of 1024 or more, but there the peer alone tells.
    if tcp:getpeername() then
      is_up = true
      tcp:setoption("tcp-nodelay", true)
    elseif can_ask then
      transport.close()
    end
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
    if tcp and not is_up then finish_handshake() end
    if not is_up then return dial() end
    if unsent > MOST_UNSENT then return false end
    flush()
    local line, fault = next_line()
    if fault and fault ~= "timeout" then return false end
    return line
  end

  return transport
end
