"""The fixed table of units and currencies, with their conversion factors."""

from fractions import Fraction
from typing import NamedTuple


class Unit(NamedTuple):
    """A unit, where `number * factor + offset` is the value in the dimension's base unit."""

    dimension: str
    system: str
    """Conversions within a system are exact. Those between systems allow for rounding."""
    factor: Fraction
    offset: Fraction = Fraction(0)


# Columns: dimension, system, factor, symbols, English names, CLDR name for other languages.
# Symbols are case-sensitive (mW is not MW). Names are case-insensitive and accept a plural s.
_TABLE = """
duration | clock    | 1e-9     | ns         | nanosecond                   |
duration | clock    | 1e-6     | µs μs      | microsecond                  |
duration | clock    | 1e-3     | ms         | millisecond                  | duration-millisecond
duration | clock    | 1        | s          | second, sec                  | duration-second
duration | clock    | 60       |            | minute, min                  | duration-minute
duration | clock    | 3600     | h          | hour, hr                     | duration-hour
duration | clock    | 86400    |            | day, calendar day            | duration-day
duration | clock    | 604800   |            | week, wk                     | duration-week
duration | clock    | 1209600  |            | fortnight                    |
duration | calendar | 2629800  |            | month                        | duration-month
duration | calendar | 31557600 |            | year, yr                     | duration-year
duration | calendar | 315576000 |           | decade                       |
workdays | work     | 1        |            | business day, working day, workday, weekday |
mass     | metric   | 1e-6     | µg μg ug   | microgram, mcg               | mass-microgram
mass     | metric   | 1e-3     | mg         | milligram                    | mass-milligram
mass     | metric   | 1        | g          | gram, gramme                 | mass-gram
mass     | metric   | 1e3      | kg Kg KG   | kilogram, kilo               | mass-kilogram
mass     | metric   | 1e6      |            | tonne, metric ton            |
mass     | imperial | 28.349523125 | oz     | ounce                        |
mass     | imperial | 453.59237 |           | pound, lb                    | mass-pound
length   | metric   | 1e-9     | nm         | nanometer, nanometre         |
length   | metric   | 1e-3     | mm         | millimeter, millimetre       | length-millimeter
length   | metric   | 1e-2     | cm         | centimeter, centimetre       | length-centimeter
length   | metric   | 1        | m          | meter, metre                 | length-meter
length   | metric   | 1e3      | km         | kilometer, kilometre         | length-kilometer
length   | imperial | 0.0254   |            | inch, inches                 |
length   | imperial | 0.3048   | ft         | foot, feet                   |
length   | imperial | 0.9144   | yd         | yard                         |
length   | imperial | 1609.344 | mi         | mile                         | length-mile
volume   | metric   | 1e-3     | ml mL      | milliliter, millilitre       | volume-milliliter
volume   | metric   | 1e-2     | cl cL      | centiliter, centilitre       |
volume   | metric   | 1        | l L        | liter, litre                 | volume-liter
volume   | kitchen  | 0.005    |            | teaspoon, tsp                | volume-teaspoon
volume   | kitchen  | 0.015    |            | tablespoon, tbsp             | volume-tablespoon
volume   | kitchen  | 0.03     |            | fluid ounce, fl oz           |
volume   | kitchen  | 0.24     |            | cup                          |
volume   | kitchen  | 0.48     |            | pint                         |
volume   | kitchen  | 0.96     |            | quart                        |
volume   | kitchen  | 3.84     | gal        | gallon                       |
speed    | metric   | 1        | km/h kph   | kilometers per hour, kilometres per hour |
speed    | imperial | 1.609344 | mph        | miles per hour, miles an hour |
data     | bytes    | 1        |            | byte                         |
data     | kilo     | 1e3      | kB KB kb   | kilobyte                     | digital-kilobyte
data     | mega     | 1e6      | MB mb Mo   | megabyte                     | digital-megabyte
data     | giga     | 1e9      | GB gb Go   | gigabyte, gig                | digital-gigabyte
data     | tera     | 1e12     | TB tb To   | terabyte                     | digital-terabyte
data     | binary   | 1024     | KiB Ki     | kibibyte                     |
data     | binary   | 1048576  | MiB Mi     | mebibyte                     |
data     | binary   | 1073741824 | GiB Gi   | gibibyte                     |
data     | bits     | 125e3    | Mb Mbit    | megabit                      |
data     | bits     | 125e6    | Gb Gbit    | gigabit                      |
bitrate  | metric   | 1e3      | kbps Kbps kbit/s | kilobits per second    |
bitrate  | metric   | 1e6      | Mbps Mb/s Mbit/s | megabits per second    |
bitrate  | metric   | 1e9      | Gbps Gb/s Gbit/s | gigabits per second    |
bitrate  | metric   | 8e6      | MBps MB/s  | megabytes per second         |
power    | metric   | 1e-3     | mW         | milliwatt                    |
power    | metric   | 1        | W          | watt                         | power-watt
power    | metric   | 1e3      | kW         | kilowatt                     | power-kilowatt
power    | metric   | 1e6      | MW         | megawatt                     |
power    | metric   | 1e9      | GW         | gigawatt                     |
energy   | metric   | 1        | Wh         | watt hour                    |
energy   | metric   | 1e3      | kWh        | kilowatt hour                |
energy   | metric   | 1e6      | MWh        | megawatt hour                |
calories | food     | 1        | kcal       | calorie, kilocalorie         |
voltage  | metric   | 1e-3     | mV         | millivolt                    |
voltage  | metric   | 1        | V          | volt                         |
voltage  | metric   | 1e3      | kV         | kilovolt                     |
current  | metric   | 1e-3     | mA         | milliamp, milliampere        |
current  | metric   | 1        |            | amp, ampere                  |
frequency | metric  | 1        | Hz         | hertz                        |
frequency | metric  | 1e3      | kHz        | kilohertz                    |
frequency | metric  | 1e6      | MHz        | megahertz                    |
frequency | metric  | 1e9      | GHz        | gigahertz                    |
pressure | metric   | 1e3      | kPa        | kilopascal                   |
pressure | metric   | 1e5      | bar        |                              |
pressure | imperial | 6894.757 | psi PSI    | pounds per square inch       |
share    | percent  | 1        | % ％       | percent, per cent            | concentr-percent
share    | percent  | 0.1      | ‰          | per mille                    |
points   | percent  | 1        |            | percentage point             |
points   | percent  | 0.01     |            | basis point                  |
degrees  | any      | 1        | °          | degree                       | angle-degree
heat     | celsius  | 1        | °C ºC ℃    | degrees celsius, degrees c   | temperature-celsius
heat     | fahrenheit | 5/9    | °F ºF ℉    | degrees fahrenheit, degrees f, fahrenheit |
$        | money    | 1        | $ US$ USD  | dollar, us dollar, u.s. dollar, buck |
$        | money    | 0.01     | ¢          | cent                         |
€        | money    | 1        | € EUR      | euro                         |
£        | money    | 1        | £ GBP      | pounds sterling, british pound |
¥        | money    | 1        | ¥ ￥       |                              |
JPY      | money    | 1        | JPY 円     | yen                          |
CNY      | money    | 1        | CNY RMB 元 | yuan                         |
₹        | money    | 1        | ₹ INR      | rupee                        |
₩        | money    | 1        | ₩ KRW 원   |                              |
₽        | money    | 1        | ₽ RUB      | ruble, rouble                |
CHF      | money    | 1        | CHF        | swiss franc                  |
CAD      | money    | 1        | C$ CA$ CAD | canadian dollar              |
AUD      | money    | 1        | A$ AU$ AUD | australian dollar            |
NZD      | money    | 1        | NZ$ NZD    | new zealand dollar           |
HKD      | money    | 1        | HK$ HKD    | hong kong dollar             |
SGD      | money    | 1        | S$ SG$ SGD | singapore dollar             |
TWD      | money    | 1        | NT$ TWD    | taiwan dollar                |
MXN      | money    | 1        | MX$ Mex$ MXN | mexican peso               |
BRL      | money    | 1        | R$ BRL     |                              |
"""

UNITS_BY_SYMBOL: dict[str, Unit] = {}
UNITS_BY_ENGLISH_NAME: dict[str, Unit] = {}
UNITS_BY_CLDR_NAME: dict[str, Unit] = {}

for _row in _TABLE.strip().split("\n"):
    _dimension, _system, _factor, _symbols, _names, _cldr_name = map(str.strip, _row.split("|"))
    _offset = Fraction(-160, 9) if _system == "fahrenheit" else Fraction(0)
    _unit = Unit(_dimension, _system, Fraction(_factor), _offset)
    UNITS_BY_SYMBOL |= dict.fromkeys(_symbols.split(), _unit)
    for _name in filter(None, _names.split(", ")):
        UNITS_BY_ENGLISH_NAME |= {_name: _unit, _name + "s": _unit}
    if _cldr_name:
        UNITS_BY_CLDR_NAME[_cldr_name] = _unit

# The SI prefixes m and M differ by a factor of a billion, which no model detects.
for _symbol in ("Ω", "J", "Hz", "Pa", "Ah", "V", "W", "Wh", "eV", "Sv", "Gy", "mol"):
    _unit = (
        UNITS_BY_SYMBOL.get(_symbol)
        or UNITS_BY_SYMBOL.get("k" + _symbol)
        or Unit(_symbol, "metric", Fraction(1))
    )
    for _prefix, _power in {"µ": -6, "μ": -6, "m": -3, "k": 3, "M": 6, "G": 9}.items():
        UNITS_BY_SYMBOL.setdefault(_prefix + _symbol, _unit._replace(factor=Fraction(10) ** _power))

# The first dimension of each pair may denote the second, so a model must distinguish them.
CONFUSABLE_DIMENSIONS = [
    {"degrees", "heat"},
    {"¥", "JPY"},
    {"¥", "CNY"},
    *({"$", currency} for currency in ("CAD", "AUD", "NZD", "HKD", "SGD", "TWD", "MXN")),
]
