title: The Nile at Aswan, 1871-1970
nodes:
  level_1871: {mean: 0, var: 1e6}
  flow_1871: {coef: {level_1871: 1}, noise_var: 15099}
  level_1872: {coef: {level_1871: 1}, noise_var: 1469.1}
  flow_1872: {coef: {level_1872: 1}, noise_var: 15099}
  level_1873: {coef: {level_1872: 1}, noise_var: 1469.1}
  flow_1873: {coef: {level_1873: 1}, noise_var: 15099}
  level_1874: {coef: {level_1873: 1}, noise_var: 1469.1}
  flow_1874: {coef: {level_1874: 1}, noise_var: 15099}
  level_1875: {coef: {level_1874: 1}, noise_var: 1469.1}
  flow_1875: {coef: {level_1875: 1}, noise_var: 15099}
  level_1876: {coef: {level_1875: 1}, noise_var: 1469.1}
  flow_1876: {coef: {level_1876: 1}, noise_var: 15099}
  level_1877: {coef: {level_1876: 1}, noise_var: 1469.1}
  flow_1877: {coef: {level_1877: 1}, noise_var: 15099}
  level_1878: {coef: {level_1877: 1}, noise_var: 1469.1}
  flow_1878: {coef: {level_1878: 1}, noise_var: 15099}
  level_1879: {coef: {level_1878: 1}, noise_var: 1469.1}
  flow_1879: {coef: {level_1879: 1}, noise_var: 15099}
  level_1880: {coef: {level_1879: 1}, noise_var: 1469.1}
  flow_1880: {coef: {level_1880: 1}, noise_var: 15099}
  level_1881: {coef: {level_1880: 1}, noise_var: 1469.1}
  flow_1881: {coef: {level_1881: 1}, noise_var: 15099}
  level_1882: {coef: {level_1881: 1}, noise_var: 1469.1}
  flow_1882: {coef: {level_1882: 1}, noise_var: 15099}
  level_1883: {coef: {level_1882: 1}, noise_var: 1469.1}
  flow_1883: {coef: {level_1883: 1}, noise_var: 15099}
  level_1884: {coef: {level_1883: 1}, noise_var: 1469.1}
  flow_1884: {coef: {level_1884: 1}, noise_var: 15099}
  level_1885: {coef: {level_1884: 1}, noise_var: 1469.1}
  flow_1885: {coef: {level_1885: 1}, noise_var: 15099}
  level_1886: {coef: {level_1885: 1}, noise_var: 1469.1}
  flow_1886: {coef: {level_1886: 1}, noise_var: 15099}
  level_1887: {coef: {level_1886: 1}, noise_var: 1469.1}
  flow_1887: {coef: {level_1887: 1}, noise_var: 15099}
  level_1888: {coef: {level_1887: 1}, noise_var: 1469.1}
  flow_1888: {coef: {level_1888: 1}, noise_var: 15099}
  level_1889: {coef: {level_1888: 1}, noise_var: 1469.1}
  flow_1889: {coef: {level_1889: 1}, noise_var: 15099}
  level_1890: {coef: {level_1889: 1}, noise_var: 1469.1}
  flow_1890: {coef: {level_1890: 1}, noise_var: 15099}
  level_1891: {coef: {level_1890: 1}, noise_var: 1469.1}
  flow_1891: {coef: {level_1891: 1}, noise_var: 15099}
  level_1892: {coef: {level_1891: 1}, noise_var: 1469.1}
  flow_1892: {coef: {level_1892: 1}, noise_var: 15099}
  level_1893: {coef: {level_1892: 1}, noise_var: 1469.1}
  flow_1893: {coef: {level_1893: 1}, noise_var: 15099}
  level_1894: {coef: {level_1893: 1}, noise_var: 1469.1}
  flow_1894: {coef: {level_1894: 1}, noise_var: 15099}
  level_1895: {coef: {level_1894: 1}, noise_var: 1469.1}
  flow_1895: {coef: {level_1895: 1}, noise_var: 15099}
  level_1896: {coef: {level_1895: 1}, noise_var: 1469.1}
  flow_1896: {coef: {level_1896: 1}, noise_var: 15099}
  level_1897: {coef: {level_1896: 1}, noise_var: 1469.1}
  flow_1897: {coef: {level_1897: 1}, noise_var: 15099}
  level_1898: {coef: {level_1897: 1}, noise_var: 1469.1}
  flow_1898: {coef: {level_1898: 1}, noise_var: 15099}
  level_1899: {coef: {level_1898: 1}, noise_var: 1469.1}
  flow_1899: {coef: {level_1899: 1}, noise_var: 15099}
  level_1900: {coef: {level_1899: 1}, noise_var: 1469.1}
  flow_1900: {coef: {level_1900: 1}, noise_var: 15099}
  level_1901: {coef: {level_1900: 1}, noise_var: 1469.1}
  flow_1901: {coef: {level_1901: 1}, noise_var: 15099}
  level_1902: {coef: {level_1901: 1}, noise_var: 1469.1}
  flow_1902: {coef: {level_1902: 1}, noise_var: 15099}
  level_1903: {coef: {level_1902: 1}, noise_var: 1469.1}
  flow_1903: {coef: {level_1903: 1}, noise_var: 15099}
  level_1904: {coef: {level_1903: 1}, noise_var: 1469.1}
  flow_1904: {coef: {level_1904: 1}, noise_var: 15099}
  level_1905: {coef: {level_1904: 1}, noise_var: 1469.1}
  flow_1905: {coef: {level_1905: 1}, noise_var: 15099}
  level_1906: {coef: {level_1905: 1}, noise_var: 1469.1}
  flow_1906: {coef: {level_1906: 1}, noise_var: 15099}
  level_1907: {coef: {level_1906: 1}, noise_var: 1469.1}
  flow_1907: {coef: {level_1907: 1}, noise_var: 15099}
  level_1908: {coef: {level_1907: 1}, noise_var: 1469.1}
  flow_1908: {coef: {level_1908: 1}, noise_var: 15099}
  level_1909: {coef: {level_1908: 1}, noise_var: 1469.1}
  flow_1909: {coef: {level_1909: 1}, noise_var: 15099}
  level_1910: {coef: {level_1909: 1}, noise_var: 1469.1}
  flow_1910: {coef: {level_1910: 1}, noise_var: 15099}
  level_1911: {coef: {level_1910: 1}, noise_var: 1469.1}
  flow_1911: {coef: {level_1911: 1}, noise_var: 15099}
  level_1912: {coef: {level_1911: 1}, noise_var: 1469.1}
  flow_1912: {coef: {level_1912: 1}, noise_var: 15099}
  level_1913: {coef: {level_1912: 1}, noise_var: 1469.1}
  flow_1913: {coef: {level_1913: 1}, noise_var: 15099}
  level_1914: {coef: {level_1913: 1}, noise_var: 1469.1}
  flow_1914: {coef: {level_1914: 1}, noise_var: 15099}
  level_1915: {coef: {level_1914: 1}, noise_var: 1469.1}
  flow_1915: {coef: {level_1915: 1}, noise_var: 15099}
  level_1916: {coef: {level_1915: 1}, noise_var: 1469.1}
  flow_1916: {coef: {level_1916: 1}, noise_var: 15099}
  level_1917: {coef: {level_1916: 1}, noise_var: 1469.1}
  flow_1917: {coef: {level_1917: 1}, noise_var: 15099}
  level_1918: {coef: {level_1917: 1}, noise_var: 1469.1}
  flow_1918: {coef: {level_1918: 1}, noise_var: 15099}
  level_1919: {coef: {level_1918: 1}, noise_var: 1469.1}
  flow_1919: {coef: {level_1919: 1}, noise_var: 15099}
  level_1920: {coef: {level_1919: 1}, noise_var: 1469.1}
  flow_1920: {coef: {level_1920: 1}, noise_var: 15099}
  level_1921: {coef: {level_1920: 1}, noise_var: 1469.1}
  flow_1921: {coef: {level_1921: 1}, noise_var: 15099}
  level_1922: {coef: {level_1921: 1}, noise_var: 1469.1}
  flow_1922: {coef: {level_1922: 1}, noise_var: 15099}
  level_1923: {coef: {level_1922: 1}, noise_var: 1469.1}
  flow_1923: {coef: {level_1923: 1}, noise_var: 15099}
  level_1924: {coef: {level_1923: 1}, noise_var: 1469.1}
  flow_1924: {coef: {level_1924: 1}, noise_var: 15099}
  level_1925: {coef: {level_1924: 1}, noise_var: 1469.1}
  flow_1925: {coef: {level_1925: 1}, noise_var: 15099}
  level_1926: {coef: {level_1925: 1}, noise_var: 1469.1}
  flow_1926: {coef: {level_1926: 1}, noise_var: 15099}
  level_1927: {coef: {level_1926: 1}, noise_var: 1469.1}
  flow_1927: {coef: {level_1927: 1}, noise_var: 15099}
  level_1928: {coef: {level_1927: 1}, noise_var: 1469.1}
  flow_1928: {coef: {level_1928: 1}, noise_var: 15099}
  level_1929: {coef: {level_1928: 1}, noise_var: 1469.1}
  flow_1929: {coef: {level_1929: 1}, noise_var: 15099}
  level_1930: {coef: {level_1929: 1}, noise_var: 1469.1}
  flow_1930: {coef: {level_1930: 1}, noise_var: 15099}
  level_1931: {coef: {level_1930: 1}, noise_var: 1469.1}
  flow_1931: {coef: {level_1931: 1}, noise_var: 15099}
  level_1932: {coef: {level_1931: 1}, noise_var: 1469.1}
  flow_1932: {coef: {level_1932: 1}, noise_var: 15099}
  level_1933: {coef: {level_1932: 1}, noise_var: 1469.1}
  flow_1933: {coef: {level_1933: 1}, noise_var: 15099}
  level_1934: {coef: {level_1933: 1}, noise_var: 1469.1}
  flow_1934: {coef: {level_1934: 1}, noise_var: 15099}
  level_1935: {coef: {level_1934: 1}, noise_var: 1469.1}
  flow_1935: {coef: {level_1935: 1}, noise_var: 15099}
  level_1936: {coef: {level_1935: 1}, noise_var: 1469.1}
  flow_1936: {coef: {level_1936: 1}, noise_var: 15099}
  level_1937: {coef: {level_1936: 1}, noise_var: 1469.1}
  flow_1937: {coef: {level_1937: 1}, noise_var: 15099}
  level_1938: {coef: {level_1937: 1}, noise_var: 1469.1}
  flow_1938: {coef: {level_1938: 1}, noise_var: 15099}
  level_1939: {coef: {level_1938: 1}, noise_var: 1469.1}
  flow_1939: {coef: {level_1939: 1}, noise_var: 15099}
  level_1940: {coef: {level_1939: 1}, noise_var: 1469.1}
  flow_1940: {coef: {level_1940: 1}, noise_var: 15099}
  level_1941: {coef: {level_1940: 1}, noise_var: 1469.1}
  flow_1941: {coef: {level_1941: 1}, noise_var: 15099}
  level_1942: {coef: {level_1941: 1}, noise_var: 1469.1}
  flow_1942: {coef: {level_1942: 1}, noise_var: 15099}
  level_1943: {coef: {level_1942: 1}, noise_var: 1469.1}
  flow_1943: {coef: {level_1943: 1}, noise_var: 15099}
  level_1944: {coef: {level_1943: 1}, noise_var: 1469.1}
  flow_1944: {coef: {level_1944: 1}, noise_var: 15099}
  level_1945: {coef: {level_1944: 1}, noise_var: 1469.1}
  flow_1945: {coef: {level_1945: 1}, noise_var: 15099}
  level_1946: {coef: {level_1945: 1}, noise_var: 1469.1}
  flow_1946: {coef: {level_1946: 1}, noise_var: 15099}
  level_1947: {coef: {level_1946: 1}, noise_var: 1469.1}
  flow_1947: {coef: {level_1947: 1}, noise_var: 15099}
  level_1948: {coef: {level_1947: 1}, noise_var: 1469.1}
  flow_1948: {coef: {level_1948: 1}, noise_var: 15099}
  level_1949: {coef: {level_1948: 1}, noise_var: 1469.1}
  flow_1949: {coef: {level_1949: 1}, noise_var: 15099}
  level_1950: {coef: {level_1949: 1}, noise_var: 1469.1}
  flow_1950: {coef: {level_1950: 1}, noise_var: 15099}
  level_1951: {coef: {level_1950: 1}, noise_var: 1469.1}
  flow_1951: {coef: {level_1951: 1}, noise_var: 15099}
  level_1952: {coef: {level_1951: 1}, noise_var: 1469.1}
  flow_1952: {coef: {level_1952: 1}, noise_var: 15099}
  level_1953: {coef: {level_1952: 1}, noise_var: 1469.1}
  flow_1953: {coef: {level_1953: 1}, noise_var: 15099}
  level_1954: {coef: {level_1953: 1}, noise_var: 1469.1}
  flow_1954: {coef: {level_1954: 1}, noise_var: 15099}
  level_1955: {coef: {level_1954: 1}, noise_var: 1469.1}
  flow_1955: {coef: {level_1955: 1}, noise_var: 15099}
  level_1956: {coef: {level_1955: 1}, noise_var: 1469.1}
  flow_1956: {coef: {level_1956: 1}, noise_var: 15099}
  level_1957: {coef: {level_1956: 1}, noise_var: 1469.1}
  flow_1957: {coef: {level_1957: 1}, noise_var: 15099}
  level_1958: {coef: {level_1957: 1}, noise_var: 1469.1}
  flow_1958: {coef: {level_1958: 1}, noise_var: 15099}
  level_1959: {coef: {level_1958: 1}, noise_var: 1469.1}
  flow_1959: {coef: {level_1959: 1}, noise_var: 15099}
  level_1960: {coef: {level_1959: 1}, noise_var: 1469.1}
  flow_1960: {coef: {level_1960: 1}, noise_var: 15099}
  level_1961: {coef: {level_1960: 1}, noise_var: 1469.1}
  flow_1961: {coef: {level_1961: 1}, noise_var: 15099}
  level_1962: {coef: {level_1961: 1}, noise_var: 1469.1}
  flow_1962: {coef: {level_1962: 1}, noise_var: 15099}
  level_1963: {coef: {level_1962: 1}, noise_var: 1469.1}
  flow_1963: {coef: {level_1963: 1}, noise_var: 15099}
  level_1964: {coef: {level_1963: 1}, noise_var: 1469.1}
  flow_1964: {coef: {level_1964: 1}, noise_var: 15099}
  level_1965: {coef: {level_1964: 1}, noise_var: 1469.1}
  flow_1965: {coef: {level_1965: 1}, noise_var: 15099}
  level_1966: {coef: {level_1965: 1}, noise_var: 1469.1}
  flow_1966: {coef: {level_1966: 1}, noise_var: 15099}
  level_1967: {coef: {level_1966: 1}, noise_var: 1469.1}
  flow_1967: {coef: {level_1967: 1}, noise_var: 15099}
  level_1968: {coef: {level_1967: 1}, noise_var: 1469.1}
  flow_1968: {coef: {level_1968: 1}, noise_var: 15099}
  level_1969: {coef: {level_1968: 1}, noise_var: 1469.1}
  flow_1969: {coef: {level_1969: 1}, noise_var: 15099}
  level_1970: {coef: {level_1969: 1}, noise_var: 1469.1}
  flow_1970: {coef: {level_1970: 1}, noise_var: 15099}
data:
  flow_1871: 1120
  flow_1872: 1160
  flow_1873: 963
  flow_1874: 1210
  flow_1875: 1160
  flow_1876: 1160
  flow_1877: 813
  flow_1878: 1230
  flow_1879: 1370
  flow_1880: 1140
  flow_1881: 995
  flow_1882: 935
  flow_1883: 1110
  flow_1884: 994
  flow_1885: 1020
  flow_1886: 960
  flow_1887: 1180
  flow_1888: 799
  flow_1889: 958
  flow_1890: 1140
  flow_1891: 1100
  flow_1892: 1210
  flow_1893: 1150
  flow_1894: 1250
  flow_1895: 1260
  flow_1896: 1220
  flow_1897: 1030
  flow_1898: 1100
  flow_1899: 774
  flow_1900: 840
  flow_1901: 874
  flow_1902: 694
  flow_1903: 940
  flow_1904: 833
  flow_1905: 701
  flow_1906: 916
  flow_1907: 692
  flow_1908: 1020
  flow_1909: 1050
  flow_1910: 969
  flow_1911: 831
  flow_1912: 726
  flow_1913: 456
  flow_1914: 824
  flow_1915: 702
  flow_1916: 1120
  flow_1917: 1100
  flow_1918: 832
  flow_1919: 764
  flow_1920: 821
  flow_1921: 768
  flow_1922: 845
  flow_1923: 864
  flow_1924: 862
  flow_1925: 698
  flow_1926: 845
  flow_1927: 744
  flow_1928: 796
  flow_1929: 1040
  flow_1930: 759
  flow_1931: 781
  flow_1932: 865
  flow_1933: 845
  flow_1934: 944
  flow_1935: 984
  flow_1936: 897
  flow_1937: 822
  flow_1938: 1010
  flow_1939: 771
  flow_1940: 676
  flow_1941: 649
  flow_1942: 846
  flow_1943: 812
  flow_1944: 742
  flow_1945: 801
  flow_1946: 1040
  flow_1947: 860
  flow_1948: 874
  flow_1949: 848
  flow_1950: 890
  flow_1951: 744
  flow_1952: 749
  flow_1953: 838
  flow_1954: 1050
  flow_1955: 918
  flow_1956: 986
  flow_1957: 797
  flow_1958: 923
  flow_1959: 975
  flow_1960: 815
  flow_1961: 1020
  flow_1962: 906
  flow_1963: 901
  flow_1964: 1170
  flow_1965: 912
  flow_1966: 746
  flow_1967: 919
  flow_1968: 718
  flow_1969: 714
  flow_1970: 740
