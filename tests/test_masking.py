import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dmsc_core.text.masking import find_details, mask

DETAILS = [
    ("Write to {}.", "jo.sample+shop@mail.example.co.uk", "[email]"),
    ("Write to {} please", "jo (at) example (dot) com", "[email]"),
    ("連絡は{}まで", "taro＠example.jp", "[email]"),
    ("See {}.", "https://example.com/t/8812?a=1&b=2", "[link]"),
    ("See ({})", "www.example.com", "[link]"),
    ("See {} now", "bit.ly/3xYz", "[link]"),
    ("Call me on {}.", "+44 7700 900123", "[phone]"),
    ("Ruf an: {}", "+49 (0)30 12-03-24", "[phone]"),
    ("Call {} now", "(415) 555-0132", "[number]"),
    ("Call {} now", "415.555.0132", "[number]"),
    ("Call {} now", "555-0132", "[number]"),
    ("Appelez le {}.", "06 12 34 56 78", "[number]"),
    ("Appelez le {}.", "06.12.34.56.78", "[number]"),
    ("Llamad al {}", "912 345 678", "[number]"),
    ("Звоните {}", "8 (916) 123-45-67", "[number]"),
    ("電話は{}です", "０９０－１２３４－５６７８", "[number]"),
    ("هاتفي {}", "٠٥٠١٢٣٤٥٦٧", "[number]"),
    ("My card {} $20 short", "4111 1111 1111 1111", "[card number]"),
    ("My card {}.", "3782-822463-10005", "[card number]"),
    ("A mistyped {}.", "4111 1111 2019 1113", "[number]"),
    ("The card ending in {} was charged", "4242", "[number]"),
    ("Charged to **** {}", "4242", "[number]"),
    ("The refund to {} never came", "GB82 WEST 1234 5698 7654 32", "[IBAN]"),
    ("naar {} over", "nl91abna0417164300", "[IBAN]"),
    ("Still no refund for order {}.", "402-5519873-0012345", "[number]"),
    ("Order #{} is late", "4821", "[number]"),
    ("My account number is {}", "58213", "[number]"),
    ("Booking ref: {}.", "X7K9QZ", "[number]"),
    ("Parcel {} is lost", "1Z999AA10123456784", "[number]"),
    ("It says {} on it", "INV-2024-001234", "[number]"),
    ("Meine Kundennummer ist {}.", "48213", "[number]"),
    ("Mi número de pedido es {}", "A-4821", "[number]"),
    ("Ma commande n° {} est perdue", "55821", "[number]"),
    ("Заказ №{} не пришёл", "48213", "[number]"),
    ("注文番号は{}です", "48213", "[number]"),
    ("Sent to {}, not to me", "Flat 3, 221B Baker Street, London NW1 6XE", "[address]"),
    ("Sent to {}.", "350 5th Ave, New York, NY 10118", "[address]"),
    ("i live at {} and", "12 baker street", "[address]"),
    ("Livré au {}.", "12 rue de la Paix, 75002 Paris", "[address]"),
    ("Ich wohne in der {}.", "Hauptstraße 5a, 10115 Berlin", "[address]"),
    ("Geliefert an {} statt an mich", "Berliner Str. 12", "[address]"),
    ("Vivo en {} y nunca llegó", "Calle Mayor, 5", "[address]"),
    ("Abito in {} a Milano", "via Roma 12", "[address]"),
    ("Moro na {}", "Rua das Flores nº 30", "[address]"),
    ("Bezorgd op {}", "Kerkstraat 3", "[address]"),
    ("Адрес: {}", "ул. Ленина, д. 5, кв. 12", "[address]"),
    ("住所は{}です", "東京都港区芝公園4丁目2-8", "[address]"),
]
HARMLESS = [
    "It cost $1,299.99, then 1.299,00 € and Rp 1.500.000, or 12 500 000 руб.",
    "The order was $12345.50, and rooms are £1299-1499 or 1500 - 2000.",
    "Ordered 12/03/2024, due 2024-03-15 10:30:00, came 15.03.2024 at 14.30.",
    "We stayed 12-15/03/2024 and 01.02.2023-05.02.2023, as in 2019-2020 and 2021 2022.",
    "Open 09:00-17:30. Since version 10.0.19045.3693 and v2.14.1, and 120.0.6099.109 too.",
    "From 06/14-06/19, 7/23-7/28/08 and Jan. 18-25 2006, 0830-0930, at $515.00/545.00.",
    "Build 20240312 gives error 0x80070057 at 1920x1080.",
    "10/10 10/10, 4.5/5, 24/7 and/or 1 2 3 4 5 6 7 8. I asked 1000000 times.",
    "Flight BA2490 on a 747-400 2 hours late, seat 32A, room 1204.",
    "My phone WH-1000XM4, a card 128gb, an account 2019 and an order 20000 short.",
    "It is 5 minutes down the road, a 10 minute drive, 2 blocks from Oxford Street.",
    "A 4 lane road. I paid via PayPal 3 times on Booking.com.",
    "Der Parkplatz 20 Euro, Sitzplatz 12A, zur Hauptstraße 5 Minuten.",
    "It&#8217;s fine @ 5pm, we ate @ Luigi's. Look at that dot on it.",
]


@pytest.mark.parametrize(("sentence", "detail", "label"), DETAILS)
def test_a_detail_is_masked_whole_and_nothing_around_it(sentence, detail, label):
    assert mask(sentence.format(detail)) == sentence.format(label)


@pytest.mark.parametrize("text", HARMLESS)
def test_prices_dates_and_versions_survive(text):
    assert mask(text) == text


def test_a_span_that_cuts_a_detail_shows_none_of_it():
    text = "Pay 4111 1111 1111 1111 now"
    for cut in range(5, 23):
        assert mask(text, 0, cut) == "Pay [card number]"
        assert mask(text, cut) == "[card number] now"


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(HARMLESS), st.sampled_from(DETAILS)), max_size=4))
def test_details_are_found_anywhere_in_a_long_review(parts):
    text = "\n".join(f"{plain}\n{around.format(detail)}" for plain, (around, detail, _) in parts)
    assert [text[start:end] for start, end, _ in find_details(text)] == [d[1] for _, d in parts]
