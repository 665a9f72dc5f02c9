"""An asyncio service with spans. A few orders wait far longer for their stock.

etch record -o orders.etch -- python orders.py
etch explain orders.etch order
"""

import asyncio

import etch


@etch.span(category="db")
async def reserve_stock(warehouse: str) -> None:
    await asyncio.sleep(0.05 if warehouse == "overseas" else 0.001)


def write_invoice(number: int, link: int) -> int:
    with etch.span("invoice"):
        etch.link_in(link)
        return len(f"Invoice {number}")


async def take_order(number: int, slots: asyncio.Semaphore) -> None:
    warehouse = "overseas" if number % 100 == 0 else "local"
    async with slots:
        with etch.span("order", number=number, warehouse=warehouse) as order:
            await reserve_stock(warehouse)
            size = await asyncio.to_thread(write_invoice, number, etch.link_out())
            order.annotate(invoice_bytes=size)
    etch.counter("orders", number + 1)


async def main() -> None:
    slots = asyncio.Semaphore(8)
    await asyncio.gather(*(take_order(number, slots) for number in range(500)))


if __name__ == "__main__":
    asyncio.run(main())
