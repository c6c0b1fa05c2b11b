"""Units and currencies, with what turns each into its dimension's base unit."""

from typing import NamedTuple

from veracity.judge.phrases import Following, Preceding, spellings


class Unit(NamedTuple):
    dimension: str
    factor: float = 1
    offset: float = 0


COUNT = Unit("count")
RANK = Unit("rank")
PERCENT = Unit("percent")
MONEY = "money "  # then the currency: each is a dimension of its own, since rates change

_AGE = Unit("count")  # as in "she was 85"
_MILE, _FOOT, _POUND, _DAY = 1609.344, 0.3048, 0.45359237, 86400
_YEAR = 365.25 * _DAY

_LENGTHS = {
    "nm nanometre nanometres nanometer nanometers": 1e-9,
    "µm μm micrometre micrometres micrometer micrometers micron microns": 1e-6,
    "mm millimetre millimetres millimeter millimeters мм 毫米": 1e-3,
    "cm centimetre centimetres centimeter centimeters zentimeter centimètres centímetros см 厘米": 1e-2,
    "m metre metres meter meters metern mètre mètres metro metros metri м метров метра 米": 1,
    """km kms kilometre kilometres kilometer kilometers kilometern kilomètres kilómetros quilômetros chilometri км
    километров километра 公里 千米""": 1e3,
    "inch inches 英寸": 0.0254,
    "ft foot feet 英尺": _FOOT,
    "yd yard yards": 0.9144,
    "mi mile miles meilen millas 英里": _MILE,
    "nmi nautical_mile nautical_miles 海里": 1852,
    "light-year light-years light_year light_years 光年": 9.4607e15,
}
_MEASURES: dict[str, dict[str, float]] = {
    "length": _LENGTHS,
    "area": {"ha hectare hectares hektar hectáreas га 公顷": 1e4, "acre acres 英亩": 4046.856, "亩": 1e4 / 15},
    "volume": {
        "ml cc millilitre millilitres milliliter milliliters 毫升": 1e-6,
        "l litre litres liter liters litros litri литров 升": 1e-3,
        "gal gallon gallons": 3.785412e-3,
        "barrel barrels": 0.158987,
    },
    "mass": {
        "µg μg mcg microgram micrograms 微克": 1e-9,
        "mg milligram milligrams 毫克": 1e-6,
        "g gram grams gramm grammes gramos 克": 1e-3,
        "kg kgs kilo kilos kilogram kilograms kilogramm kilogrammes кг 公斤 千克": 1,
        "ton tons tonne tonnes metric_ton metric_tons tonnen toneladas tonnellate тонн 吨": 1e3,
        "gt gigaton gigatons gigatonne gigatonnes": 1e12,
        "short_ton short_tons": 2000 * _POUND,
        "long_ton long_tons": 2240 * _POUND,
        "oz ounce ounces": _POUND / 16,
        "lb lbs pound pounds 磅": _POUND,
        "斤": 0.5,
    },
    "time": {
        "ms millisecond milliseconds": 1e-3,
        "sec second seconds sekunden secondes segundos секунд 秒": 1,
        "min mins minute minutes minuten minutos minuti минут 分钟": 60,
        "h hr hrs hour hours stunden heures horas часов часа 小时 个小时": 3600,
        "day days tage tagen jours días dias giorni дней дня 天": _DAY,
        "week weeks wochen semaines semanas недель 周": 7 * _DAY,
        "month months monate monaten mois meses mesi месяцев 个月": _YEAR / 12,
        "yr yrs year years jahre jahren ans años anos anni jaar лет 年": _YEAR,
        "decade decades": 10 * _YEAR,
        "century centuries": 100 * _YEAR,
    },
    "speed": {"mph": _MILE / 3600, "kph kmh": 1 / 3.6, "kn knot knots": 1852 / 3600},
    "power": {"watt watts": 1, "kw kilowatt kilowatts": 1e3, "mw megawatt megawatts": 1e6, "gw gigawatts": 1e9},
    "percent": {
        "% percent per_cent pct prozent pour_cent por_ciento por_cento procent процент процента процентов": 1,
        "‰": 0.1,
    },
    "percentage points": {
        """pp percentage_point percentage_points percentage-point percent_points %_points prozentpunkte
        points_de_pourcentage puntos_porcentuales 个百分点""": 1,
        "basis_point basis_points": 0.01,
    },
    "concentration": {"ppm parts_per_million": 1, "ppb parts_per_billion": 1e-3},
}
_CURRENCIES = {  # before the number, and only after it
    "USD": ("$ us$ us_$ u.s._$ usd", "dollar dollars us_dollars u.s._dollars dólares долларов 美元"),
    "EUR": ("€ eur", "euro euros евро 欧元"),
    "GBP": ("£ gbp", "pounds_sterling british_pounds 英镑"),
    "JPY": ("¥ jpy", "yen 日元 円"),
    "CNY": ("cn¥ cny rmb", "yuan 元"),
    "INR": ("₹ rs rs. inr", "rupee rupees"),
    "RUB": ("₽", "rubles roubles рублей"),
    "CAD": ("c$ ca$ cad", "canadian_dollars"),
    "AUD": ("a$ au$ aud", "australian_dollars"),
    "NZD": ("nz$ nzd", "new_zealand_dollars"),
    "HKD": ("hk$ hkd", "hong_kong_dollars 港元"),
    "BRL": ("r$ brl", "reais"),
    "CHF": ("chf", "swiss_francs franken"),
    "KRW": ("₩ krw", "韩元"),
}


def _units() -> dict[str, Unit]:
    units = {
        spelling: Unit(dimension, factor)
        for dimension, table in _MEASURES.items()
        for spelling, factor in spellings(table).items()
    }
    for name, metres in spellings(_LENGTHS).items():
        if metres < 1e-3 or metres > 1e4:
            continue
        derived = {
            "square_# square-# sq_# sq._# #2 #² quadrat# #_carrés #_cuadrados 平方#": Unit("area", metres**2),
            "cubic_# cu_# #3 #³ 立方#": Unit("volume", metres**3),
            "#/h #_per_hour #_an_hour #/小时": Unit("speed", metres / 3600),
            "#/s #_per_second": Unit("speed", metres),
        }
        units |= {form.replace("#", name): unit for form, unit in spellings(derived).items()}
    return units | spellings(
        {
            """°c °_c ºc ℃ degrees_celsius degree_celsius degrees_centigrade degrees_c celsius grad_celsius 摄氏度
            degrees degree °""": Unit("temperature"),
            "°f °_f ºf ℉ degrees_fahrenheit degree_fahrenheit degrees_f fahrenheit 华氏度": Unit(
                "temperature", 5 / 9, -160 / 9
            ),
            "years_old year_old year-old years_of_age 岁": _AGE,
            "kelvin kelvins": Unit("temperature", 1, -273.15),
        }
        | {" ".join(names): Unit(MONEY + code) for code, names in _CURRENCIES.items()}
    )


UNIT_AFTER = Following(_units())
UNIT_BEFORE = Preceding(
    spellings(
        {signs: Unit(MONEY + code) for code, (signs, _) in _CURRENCIES.items()}
        | {"百分之": PERCENT, "第 # no. number": RANK, "aged age_of age": _AGE}
    )
)
