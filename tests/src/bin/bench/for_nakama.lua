-- Put this file in Nakama's runtime path. Its clients cannot change wallets or create boards by themselves.
local nk = require('nakama')

local function register(name, handler)
  nk.register_rpc(function(_, payload) return nk.json_encode({ result = handler(nk.json_decode(payload)) }) end, name)
end

register('bench_deposit', function(request)
  return nk.wallet_update(request.to, { coin = request.amount }, {}, true).coin
end)

register('bench_transfer', function(request)
  return #nk.wallets_update({
    { user_id = request.from, changeset = { coin = -request.amount } },
    { user_id = request.to, changeset = { coin = request.amount } },
  }, true)
end)

register('bench_board', function(request)
  nk.leaderboard_create(request.board, false, 'desc', 'set', nil, {}, true)
  for _, score in ipairs(request.scores) do nk.leaderboard_record_write(request.board, nk.uuid_v4(), '', score) end
  return #request.scores
end)
