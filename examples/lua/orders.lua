-- A chain of coroutines: one makes lines, one parses them, and the main one adds them up.
-- Every tenth line is malformed, which raises an error two calls below the pcall.

local function make_line(number)
    local quantity = number % 10 == 0 and "many" or number % 7 + 1
    return "item" .. number .. "," .. quantity
end

local function parse_quantity(text)
    local quantity = tonumber(text)
    if not quantity then
        error("not a quantity: " .. text)
    end
    return quantity
end

local function parse_order(line)
    local item, quantity = line:match("(%w+),(%w+)")
    return { item = item, quantity = parse_quantity(quantity) }
end

local lines = coroutine.wrap(function()
    for number = 1, 100 do
        coroutine.yield(make_line(number))
    end
end)

local rejected = 0
local orders = coroutine.wrap(function()
    for line in lines do
        local is_valid, order = pcall(parse_order, line)
        if is_valid then
            coroutine.yield(order)
        else
            rejected = rejected + 1
        end
    end
end)

local total = 0
for order in orders do
    total = total + order.quantity
end
print(total .. " items ordered, " .. rejected .. " lines rejected")
