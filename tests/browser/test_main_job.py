from tests.support import Server


def legend(page):
    page.wait_for_selector(".legendtext")
    return " | ".join(page.locator(".legendtext").all_text_contents())


def test_one_click_signs_in_and_the_examples_chart(page, home):
    with Server(home, "--examples") as server:
        page.goto(f"{server.url}/runs")
        assert "warpboard login" in page.inner_text("main")
        page.goto(server.link)
        page.goto(f"{server.url}/explore?suite=gemm&benchmark=hgemm")
        assert "cublas" in legend(page)
        assert "tuned" in legend(page)
        page.goto(f"{server.url}/explore?suite=primitives&benchmark=sort")
        assert "V100" in legend(page)
        assert "tuned" in legend(page)
